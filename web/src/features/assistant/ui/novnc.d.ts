declare module "@novnc/novnc" {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, url: string);
    background: string;
    scaleViewport: boolean;
    clipViewport: boolean;
    dragViewport: boolean;
    sendKey(keysym: number, code: string | null): void;
    disconnect(): void;
  }
}
