/** The kayon: the leaf-shaped puppet with which a dalang opens and closes each scene. */
export function Mark({ size = 26 }: { size?: number }) {
  return (
    <svg width={size} height={size} viewBox="3 3 26 26" aria-hidden>
      <path
        fill="var(--brass-fill)"
        d="M16 3c2 5 9 9 9 15 0 3-2 5-4 6h-4v5h-2v-5h-4c-2-1-4-3-4-6 0-6 7-10 9-15z"
      />
      <path
        fill="none"
        stroke="#211d17"
        strokeWidth="1.2"
        strokeLinecap="round"
        d="M16 10v13m0-7-3-3m3 3 3-3m-3 8-5-4m5 4 5-4"
      />
    </svg>
  );
}
