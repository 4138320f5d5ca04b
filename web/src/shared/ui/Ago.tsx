import { ago, useNow } from "@/shared/lib/time";

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {ago(time, useNow())}
    </time>
  );
}
