/** An answered card leaves and the next slides under the pointer. A double click must not answer it. */
export const firstClick = (act: () => void) => (click: { detail: number }) => {
  if (click.detail <= 1) act();
};
