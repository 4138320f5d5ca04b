/** The server words a remedy as a command, and a field by its key. The page has its own names. */
import wording from "./wording.json";

/** A key is a command's first words, and perhaps a flag. Null: only a terminal can do it. */
const CONTROLS: [string, string | null][] = Object.entries(wording.commands);
const COMMAND = "`dalang ([^`\\n]+)`|(?<=: |\\()dalang ([^`()\\n]+?)(?=\\.\\s|\\.?$|[)\\n])";
const WITH_LEAD_IN = new RegExp(
  `(, or (?:run:?|with) |\\b[Rr]un(?: this there)?:? |\\b(?:See|in|to): |\\bwith |: )?(?:${COMMAND})`,
  "g",
);

function controlFor(command: string): string | null | undefined {
  const words = command.split(" ");
  const fits = ([key]: [string, unknown]) =>
    key
      .split(" ")
      .every((word, at) => (word[0] === "-" ? words.includes(word) : word === words[at]));
  return CONTROLS.filter(fits).sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

/** One of the server's sentences, with the page's own control in place of each command. */
export function withControls(sentence: string, openPath = ""): string {
  for (const [flag, words] of Object.entries(wording.flags))
    sentence = sentence.replace(new RegExp(flag, "g"), words);
  return sentence.replace(
    WITH_LEAD_IN,
    (whole: string, lead: string = "", quoted?: string, bare?: string, at?: number) => {
      const control = controlFor(quoted ?? bare!);
      if (!control) return quoted ? whole : `${lead}\`dalang ${bare}\``;
      // What came before it was the page's way already.
      if (lead.startsWith(", or")) return "";
      const stop = at! + whole.length === sentence.length ? "." : "";
      const isHere = control === "the project’s page" && /^\/projects\/[^/]+$/.test(openPath);
      if (lead === "with " && isHere) return `on this page${stop}`;
      if (lead === "with " && /^the .* (page|tab)$/.test(control)) return `on ${control}${stop}`;
      if (lead === ": ") return `: use ${control}${stop}`;
      return (
        lead
          .replace("Run", "Use")
          .replace("run", "use")
          .replace(/ this there|:/g, "") +
        control +
        stop
      );
    },
  );
}

const inWords = (key: string) => key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");

/**
 * A refusal, with each field called by its label. `invalid` are the fields that the server says
 * it has named, such as "payload.done_when" or "events.2", and `labels` go by the control's name.
 */
export function withLabels(message: string, invalid: string[], labels: Map<string, string>) {
  return message.replace(
    /(?<=^|\s)([a-z]\w*(?:\.\w+)*)(: (?:(?:Input|String|List) should|Field required)?)?/g,
    (whole: string, place: string, link: string = "", at: number) => {
      const key = place.split(".").findLast((part) => !/^\d+$/.test(part))!;
      const opens = at === 0 || message.slice(0, at).endsWith(". ");
      // A plain word is a field only where the server says so: "title" may be part of a sentence.
      const isField =
        (opens && invalid.includes(place)) ||
        (/[._]/.test(place) && labels.has(key) && (opens || key === place));
      if (!isField) return whole;
      const label = `“${labels.get(key) ?? inWords(key)}”`;
      if (link.endsWith("should")) return `${label} must`;
      if (link.endsWith("required")) return `${label} is required`;
      const goesOn = /^(is|must|holds|never) /.test(message.slice(at + whole.length));
      return label + (link && goesOn ? " " : link);
    },
  );
}
