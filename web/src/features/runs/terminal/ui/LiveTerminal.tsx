import { useMutation } from "@tanstack/react-query";
import { History as HistoryIcon, Paperclip } from "lucide-react";
import { use, useEffect, useRef, useState, type SyntheticEvent } from "react";
import { IconButton } from "@/shared/ui/Button";
import { FilePicker } from "@/shared/ui/FilePicker";
import { attach } from "../model/api";
import { offerFocus } from "../model/focus";
import { isShiftEnter, NEW_LINE } from "../model/keys";
import type { TerminalAddress } from "../model/parking";
import { watchScrolling } from "../model/scrolling";
import { TerminalSession } from "../model/session";
import { History } from "./History";
import { KeyBar } from "./KeyBar";
import { LinkNotice } from "./LinkNotice";
import "@xterm/xterm/css/xterm.css";
import "./terminal.css";

// The emulator measures its cells once, so the font must be there first.
const fontLoaded = document.fonts.load('13px "JetBrains Mono Variable"').catch(() => []);

/** Ctrl+V pastes, Ctrl+C copies a selection, and Shift+PageUp and F6 are the page's. */
function isForTheAgent(event: KeyboardEvent, selecting: boolean): boolean {
  if (event.key === "F6" || (event.shiftKey && event.key === "PageUp")) return false;
  return !(event.ctrlKey && (event.code === "KeyV" || (event.code === "KeyC" && selecting)));
}

interface LiveTerminalProps extends TerminalAddress {
  takesFocus: boolean;
  /** To a shell, Shift+Enter is Enter. */
  isShell: boolean;
}

export default function LiveTerminal(props: LiveTerminalProps) {
  const { runId, launchId, machine, isShell, takesFocus } = props;
  use(fontLoaded);
  const host = useRef<HTMLDivElement>(null);
  const tools = useRef<HTMLDivElement>(null);
  const [session, setSession] = useState<TerminalSession>();
  const [scrolledBack, setScrolledBack] = useState<number>();

  useEffect(() => {
    const opened = new TerminalSession({ runId, launchId, machine }, host.current!);
    const { terminal } = opened.screen;
    const scrollBack = (pixels: number) => setScrolledBack((before = 0) => before + pixels);
    const stopWatching = watchScrolling(terminal, host.current!, scrollBack);
    terminal.onKey(() => setScrolledBack(undefined));
    terminal.attachCustomKeyEventHandler((event) => {
      if (!isShell && isShiftEnter(event) && !event.isComposing) {
        event.preventDefault();
        if (event.type === "keydown") terminal.input(NEW_LINE);
        return false;
      }
      if (isForTheAgent(event, terminal.hasSelection())) return true;
      if (event.type !== "keydown" || event.ctrlKey) return false;
      event.preventDefault();
      if (event.key === "F6") tools.current?.querySelector("button")?.focus();
      else scrollBack(host.current!.clientHeight);
      return false;
    });
    setSession(opened);
    return () => {
      stopWatching();
      opened.dispose();
    };
  }, [runId, launchId, machine, isShell]);

  useEffect(() => {
    if (session && takesFocus) return offerFocus(session.screen.terminal);
  }, [session, takesFocus]);

  const insert = useMutation({
    mutationFn: async ({ files, text }: { files: File[]; text?: string }) => {
      if (files.length === 0 && text) session?.paste(text);
      if (machine && files.length > 0) throw new Error("A file cannot go to another machine.");
      for (const file of files) session?.paste(`${await attach(runId, file)} `);
    },
  });
  const insertFrom = (event: SyntheticEvent, data: DataTransfer) => {
    event.preventDefault();
    event.stopPropagation();
    insert.mutate({ files: [...data.files], text: data.getData("text/plain") });
  };

  return (
    <div className="terminal-frame">
      <div className="terminal-stage">
        <div
          ref={host}
          className="terminal-host"
          onPasteCapture={(event) => insertFrom(event, event.clipboardData)}
          onDragOver={(event) => event.preventDefault()}
          onDrop={(event) => insertFrom(event, event.dataTransfer)}
        />
        {scrolledBack !== undefined && (
          <History
            runId={runId}
            machine={machine}
            offset={scrolledBack}
            onLeave={() => setScrolledBack(undefined)}
          />
        )}
        {session && <LinkNotice session={session} />}
      </div>
      <div className="terminal-bar">
        {session && <KeyBar session={session} />}
        <p className="terminal-hint">Scroll up for earlier output. F6 leaves the terminal.</p>
        <div ref={tools} className="terminal-tools">
          <IconButton
            label="Earlier output"
            className="wide-only"
            icon={HistoryIcon}
            onClick={() => setScrolledBack(scrolledBack === undefined ? 120 : undefined)}
          />
          {!machine && (
            <FilePicker
              multiple
              label="Attach a file"
              icon={Paperclip}
              busy={insert.isPending}
              onPick={(...files) => insert.mutate({ files })}
            />
          )}
        </div>
      </div>
    </div>
  );
}
