import type { Terminal } from "@xterm/xterm";

const SWIPE_START_PX = 12;

/**
 * Reports a wheel or a finger that asks for earlier output, as pixels still to scroll.
 *
 * The emulator must never see these: with no history of its own, it would send arrow keys.
 */
export function watchScrolling(
  terminal: Terminal,
  host: HTMLElement,
  scrollBack: (pixels: number) => void,
): () => void {
  const listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };

  terminal.attachCustomWheelEventHandler((event) => {
    if (terminal.modes.mouseTrackingMode !== "none" && !event.shiftKey) return true;
    if (event.deltaY < 0) scrollBack(-event.deltaY);
    return false;
  });

  let fingerY = 0;
  let swiping = false;
  const touched = (event: TouchEvent) => {
    event.stopPropagation();
    const y = event.touches[0]?.clientY ?? fingerY;
    if (event.type === "touchstart") swiping = false;
    else if (swiping || y - fingerY > SWIPE_START_PX) {
      swiping = true;
      scrollBack(y - fingerY);
    } else return;
    fingerY = y;
  };
  host.addEventListener("touchstart", touched, options);
  host.addEventListener("touchmove", touched, options);
  return () => listening.abort();
}
