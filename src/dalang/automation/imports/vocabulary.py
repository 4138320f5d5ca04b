"""The words by which people and trackers mean a task's fields and their values.

Jira exports in its user's language, so Spanish, Portuguese, French and German are here too.
"""

import re
from functools import lru_cache

from dalang.automation.imports.rows import Row

#: Where a file has several spellings of a field that holds one value, the earliest here wins.
_SPELLINGS = {
    "title": "title, summary, task name, card name, issue title, subject, task, name, content, "
    "resumen, resumo, résumé, zusammenfassung",
    "body": "body, description, card description, desc, details, notes, goal, context, finding, "
    "prompt, descripción, descrição, beschreibung",
    "extra": "test strategy, steps to reproduce, expected result, actual result, environment, "
    "checklist, subtasks",
    "comment": "comment, comments, comentario, comentário, commentaire, kommentar",
    "url": "html url, card url, short url, web url, url, link",
    "label": "labels, label, tags, etiquetas, étiquettes, stichwörter",
    "key": "issue key, key, identifier, number, iid, id, ref, #, no, task id, issue id, card id, "
    "work item key, work item id, clave de incidencia, id de la incidencia, chave da item, "
    "id da item, clé de ticket, id de ticket, vorgangsschlüssel, vorgangs id",
    "after": "after, depends on, depends, dependencies, needs",
    "blocked_by": "blocked by, inward issue link (blocks), lien du ticket entrant (blocks), "
    "enlace a la incidencia interna (blocks)",
    "blocks": "blocks, blocking, outward issue link (blocks), "
    "enlace de incidencia saliente (blocks), lien de ticket sortant (blocks)",
    "parent": "parent, parent key, parent id, parent issue, parent task, epic link, principal, "
    "clave principal",
    "rank": "rank, clasificación",
    "priority": "priority, prio, prioridad, prioridade, priorité, priorität",
    "flow": "flow, issue type, work type, work item type, type, kind, tipo de incidencia, "
    "tipo de item, type de ticket, vorgangstyp",
    "agent": "agent",
    "model": "model",
    "effort": "effort",
    "done_when": "done when, acceptance criteria",
    "constraints": "constraints",
    "status": "status, state, stage, list name, list, section/column, column, state reason, "
    "estado, état, statut",
    "category": "status category, categoría de estado, categoria do status, catégorie d'état, "
    "statuskategorie",
    "resolution": "resolution, resolución, resolução, résolution, lösung",
    "finished": "done, completed, completed at, resolved, closed, closed at, due complete, passes",
    "abandoned": "canceled, cancelled, canceled at, archived, archived at, duplicate of",
}
_FIELDS = {
    spelling: (name, place)
    for name, spellings in _SPELLINGS.items()
    for place, spelling in enumerate(spellings.split(", "))
}
_CUSTOM_FIELD = re.compile(
    r"(?:custom field|campo personalizado|champs personnalisés|benutzerdefinierte felder) \((.*)\)"
)

_GIVEN_UP = re.compile(
    r"\b(cancell?ed|won'?t ?(?:do|fix|have)|will not|not (?:planned|doing|needed|a bug)|duplicate"
    r"|declined|rejected|abandoned|dropped|discarded|obsolete|invalid|superseded|out of scope"
    r"|descoped|removed|deleted|tombstone|archived?|skipped|deferred|postponed|can(?:no|')t repro"
    r"\w*|cancelad[oa]|rechazad[oa]|descartad[oa]|duplicad[oa]|annulée?|rejetée?|abandonnée?"
    r"|abgebrochen|abgelehnt|verworfen|trash)\b(?! (by|in) (qa|test|review))"
)
#: Of those, the ones that are seldom a task's subject, as "(invalid)" and "(archived)" often are.
_PLAINLY_GIVEN_UP = re.compile(
    r"(cancell?ed|won'?t ?(do|fix)|not (planned|doing|needed)|abandoned|dropped|obsolete|superseded"
    r"|out of scope|descoped|skipped|deferred|postponed|duplicate of|future work|someday)"
    r"( (to|for|until|by|in|future|tasks|items|ideas|work)\b.*|(?<=of) .*)?"
)
_NOT_YET = re.compile(r"\b(not|yet|to be|almost|nearly|partly|definition of|dev)\b")
_DONE = re.compile(
    r"(done|closed|completed?|resolved|finished|fixed|shipped|released|deployed|merged|x|yes|true"
    r"|hech[oa]|listo|finalizad[oa]|cerrad[oa]|resuelt[oa]|terminad[oa]|concluíd[oa]|feito"
    r"|terminée?|fait|fermée?|résolue?|fertig|erledigt|geschlossen)\b"
)
_OPEN = re.compile(
    r"\b(open|opened|reopened|new|to ?do|backlog|triage|ready|pending|planned|next|doing|progress"
    r"|started|unstarted|active|review|blocked|selected|hacer|curso|fazer|andamento|faire|cours"
    r"|offen|arbeit|erledigen)\b"
)
_NOTHING = {"", "false", "no", "0", "none", "null", "n a", "unresolved", "sin resolver"}
_NOTHING |= {"no priority", "não resolvido", "non résolu", "nicht erledigt", "undefined"}

_VALUES = {
    "priority": {
        "urgent": "urgent p0 highest critical blocker crítica",
        "high": "high p1 major must alta haute hoch",
        "medium": "medium p2 normal should media média moyenne mittel",
        "low": "low p3 p4 lowest minor trivial could baja baixa basse niedrig",
    },
    "flow": {
        "step": "subtask sub subtarea subtarefa sous unteraufgabe",
        "epic": "epic initiative milestone épica épico",
        "bug": "bug defect error fehler",
        "feature": "feature story improvement enhancement historia história",
        "quick": "quick task chore issue draft tarea tarefa tâche aufgabe",
    },
}
_MEANINGS = {
    name: {word: value for value, spellings in values.items() for word in spellings.split()}
    for name, values in _VALUES.items()
}


def words(text: str) -> str:
    """Lower case, with no emoji or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).replace("\u2019", "'")
    return " ".join(re.findall(r"(?:[^\W_]|')+", spaced.casefold()))


@lru_cache(maxsize=4096)
def spelling_of(typed: str) -> tuple[str, int] | None:
    """The field, and how far down its list of spellings this one is."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\-:*]", " ", typed[:100])
    name = " ".join(spaced.split()).casefold()
    return _FIELDS.get(custom[1] if (custom := _CUSTOM_FIELD.fullmatch(name)) else name)


def label_of(typed: str) -> str:
    custom = _CUSTOM_FIELD.fullmatch(typed[:200].casefold())
    return words(custom[1] if custom else typed).capitalize()


def field_named(typed: str) -> str | None:
    return (spelling_of(typed[:100]) or (None,))[0]


def meaning(name: str, typed: str) -> str | None:
    """Of a priority or a flow: "P1 - High" is high."""
    return next(filter(None, map(_MEANINGS[name].get, words(typed).split())), None)


def is_nothing(typed: str) -> bool:
    return words(typed) in _NOTHING and not has_tick(typed)


def has_tick(typed: str) -> bool:
    return any(tick in typed for tick in "✅✓✔☑")


def is_given_up(typed: str) -> bool:
    return bool(_GIVEN_UP.search(words(typed)))


def is_only_given_up(typed: str) -> bool:
    """As of a label or a heading, where "Duplicate detection" is a topic."""
    return bool(_GIVEN_UP.fullmatch(words(typed))) or is_plainly_given_up(typed)


def is_plainly_given_up(typed: str) -> bool:
    return bool(_PLAINLY_GIVEN_UP.fullmatch(words(typed)))


def _is_done(status: str) -> bool:
    is_said = _DONE.match(status) or re.search(r"\b(done|in production)$", status)
    return bool(is_said) and not _NOT_YET.search(status)


def apply_status(row: Row, typed: str) -> bool:
    """Whether the status is one that we know."""
    if is_given_up(typed):
        row.give_up(typed)
    elif _is_done(words(typed)) or (has_tick(typed) and not words(typed)):
        row.finish()
    return bool(row.skip or is_nothing(typed) or _OPEN.search(words(typed)))
