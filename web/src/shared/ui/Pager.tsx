import { Button } from "./Button";

const PAGE_SIZE = 50;

/** The part of a list that page number `page` holds, counted from 1. */
export const paging = (page = 1, size = PAGE_SIZE) => ({ limit: size, offset: (page - 1) * size });

interface PagerProps {
  page?: number;
  total: number;
  size?: number;
  /** The count stopped at `total`. */
  orMore?: boolean;
  onChange: (page: number) => void;
}

export function Pager({ page = 1, total, size = PAGE_SIZE, orMore, onChange }: PagerProps) {
  const pages = Math.ceil(total / size);
  if (pages <= 1 && page === 1) return null;
  return (
    <nav className="cluster" aria-label="Pages">
      <span className="faint grow">
        {orMore
          ? `Page ${page}, of more than ${total.toLocaleString()}`
          : `Page ${page} of ${pages}, ${total.toLocaleString()} in all`}
      </span>
      <Button disabled={page === 1} onClick={() => onChange(Math.min(page - 1, pages))}>
        Newer
      </Button>
      <Button disabled={page >= pages} onClick={() => onChange(page + 1)}>
        Older
      </Button>
    </nav>
  );
}
