import type RFB from "@novnc/novnc";
import { CornerDownLeft, Delete } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useWords } from "@/features/people/enduser/model/words";
import { Button, IconButton } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { Segmented } from "@/shared/ui/Segmented";
import { Badge } from "@/shared/ui/status";
import { screenSocket } from "../model/chat";
import "./assistant.css";

const TONES = { "Connecting…": "working", Live: "complete", "Not connected": "failed" } as const;
const SETTLED_MS = 60_000;
// X11's key symbols: Latin-1 is itself, and the rest of Unicode is above an offset.
const BACKSPACE = 0xff08;
const ENTER = 0xff0d;
const keysym = (point: number) => (point < 0x100 ? point : 0x1000000 + point);

export function RemoteScreen() {
  const t = useWords();
  const box = useRef<HTMLDivElement>(null);
  const screen = useRef<RFB>(null);
  const [state, setState] = useState<keyof typeof TONES>("Connecting…");
  const [attempt, setAttempt] = useState(0);
  const [size, setSize] = useState<"fit" | "zoom">("fit");
  const [typed, setTyped] = useState("");

  useEffect(() => {
    let left = false;
    void Promise.all([import("@novnc/novnc"), screenSocket()])
      .then(([{ default: Screen }, url]) => {
        if (left || !box.current) return;
        const opened = (screen.current = new Screen(box.current, url));
        opened.background = "transparent";
        const since = Date.now();
        opened.addEventListener("connect", () => setState("Live"));
        opened.addEventListener("disconnect", () => {
          screen.current = null;
          setState("Not connected");
          // A screen ends with its token, and whoever still has access gets another.
          if (!left && Date.now() - since > SETTLED_MS) setAttempt(attempt + 1);
        });
      })
      .catch(() => setState("Not connected"));
    return () => {
      left = true;
      screen.current?.disconnect();
    };
  }, [attempt]);

  useEffect(() => {
    const zoomed = size === "zoom";
    if (screen.current)
      Object.assign(screen.current, {
        scaleViewport: !zoomed,
        clipViewport: zoomed,
        dragViewport: zoomed,
      });
  }, [size, state]);

  const press = (key: number) => screen.current?.sendKey(key, null);
  function type() {
    for (const character of typed) press(keysym(character.codePointAt(0)!));
    setTyped("");
  }
  function retry() {
    setState("Connecting…");
    setAttempt(attempt + 1);
  }

  return (
    <div className="chat">
      <div className="cluster screen-bar">
        <span className="grow" role="status">
          <Badge label={t(state)} tone={TONES[state]} />
        </span>
        {state === "Not connected" ? (
          <Button onClick={retry}>{t("Try again")}</Button>
        ) : (
          <Segmented
            label={t("Screen")}
            value={size}
            options={{ fit: t("Fit"), zoom: t("Zoom") }}
            onChange={setSize}
          />
        )}
      </div>
      <div ref={box} className="remote-screen" role="application" aria-label={t("Remote screen")} />
      {/* A phone shows no keyboard for a canvas. This goes straight to the machine. */}
      <Form draft={null} className="chat-foot composer-row" onSubmit={type}>
        <input
          className="input"
          aria-label={t("Type on the screen")}
          placeholder={t("Type on the screen")}
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit" disabled={state !== "Live"}>
          {t("Type")}
        </Button>
        <IconButton label="Backspace" icon={Delete} onClick={() => press(BACKSPACE)} />
        <IconButton label="Enter" icon={CornerDownLeft} onClick={() => press(ENTER)} />
      </Form>
    </div>
  );
}
