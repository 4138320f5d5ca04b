import "./line-counts.css";

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="line-counts">
      {additions > 0 && <span className="added">+{additions}</span>}{" "}
      {deletions > 0 && <span className="removed">−{deletions}</span>}
    </span>
  );
}
