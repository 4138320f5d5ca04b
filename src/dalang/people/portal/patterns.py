"""What code, paths, emails and jargon look like, and ordinary English and Indonesian do not."""

EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d_]{2,24}"

_EXTENSIONS = (
    "py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|swift|dart|php|[ch]|[ch]pp|cs|exs?|lua|sh|ps1|sql"
    "|s?css|html?|json|toml|ya?ml|xml|ini|cfg|conf|env|lock|log|md|txt|db|sqlite3?|pem|key|tf"
)
#: No sentence has one of these before a slash.
_FOLDERS = "src|libs?|usr|var|tmp|opt|bin|pkg|cmd|dist|utils|config|docs|tests|scripts|node_modules"
#: These are words too, so they count only in three parts or more.
_WORDY_FOLDERS = (
    "api|apps|components|controllers|core|handlers|internal|migrations|models|modules|packages"
    "|routes|views|templates|static|features|pages|v[0-9]"
)
_UNITS = (
    "hour|day|night|week|month|year|mo|yr|hr|user|seat|person|item|order|unit|kg|km|pcs?|or"
    "|jam|hari|malam|minggu|bulan|bln|tahun|thn|orang|pengguna|transaksi|atau"
)
_PART = r"[\w.-]{1,80}"

PATH = rf"""(?x)
      \b[a-z][a-z0-9+]{{1,12}}://\S{{0,80}} | \bwww\.\w{{1,63}}
    | \]\( | \]: [ ]{{0,3}} [/.<]                                     # a link or an image
    | (?<![\w/.]) (?:~|\.\.?|\$\w{{1,40}}) / [\w.]{{1,80}}
    | (?<![\w/)%.*<]) / (?!(?i:{_UNITS})\b) \.? [A-Za-z_] [\w./-]{{1,80}}  # not `$5 /month`
    | \b[A-Za-z]:[\\/][\w\\]{{1,80}} | \w\\[A-Za-z]{_PART}
    | (?<![\w/-]) (?:{_FOLDERS}) / [\w./-]{{0,80}}
    | (?<![\w/.-]) (?:{_PART}/){{1,8}} (?:{_FOLDERS}) / {_PART}
    | (?<![\w/.-]) (?=(?:{_PART}/){{2}}\w) (?:{_PART}/){{0,8}}
      (?:{_WORDY_FOLDERS}) \b [\w./-]{{0,80}}
    | (?<![\w/.-]) (?:{_PART}/){{2,8}} (?![\w.])                      # it ends in a slash
    | (?<![\w-]) [\w-]{{2,80}} \. (?:{_EXTENSIONS}) \b (?!\.\w)       # not `pajak.go.id`, `M.H.`
    | (?<![\w.]) \. (?:env|git\w{{0,12}}|ssh|aws|claude|dalang|htaccess|\w{{2,12}}rc) \b
    | \b(?:Dockerfile|Makefile|Gemfile|localhost)\b
    | (?<![\d.]) (?<!Rp[ ]) (?<!Rp) (?:127\.0|192\.168|10\.\d)\.\d{{1,3}}\.\d{{1,3}}\b
"""

_PROGRAMS = "npm|npx|pnpm|yarn|pip3?|uv|git|docker|kubectl|cargo|composer|apt|brew|systemctl"
_VERBS = "install|add|run|build|test|start|push|pull|clone|commit|checkout|exec|restart|up|apply"

CODE = rf"""(?xm)
      `[^`\n]{{0,80}} | ^[ ]{{0,3}}~~~
    | </?[A-Za-z][\w-]{{0,30}} (?:[ ][\w-]{{1,30}}=[^<>]{{0,300}})? [ ]?/?> | <[?!%]
    | (?<![\w.]) [a-z_][\w.]{{0,80}} \( (?!(?:s|es|ies|ren|nya|i|wati)\)) [^()\n]{{0,200}} [()]
    | \b\w{{1,80}}\(\)
    | (?<!\w) [A-Za-z]\w{{0,60}} _ [A-Za-z0-9]\w{{0,60}} | __\w{{1,40}}__\(    # snake_case
    | \b (?:[a-z]{{3,30}}|is|on|to) [A-Z][a-z]{{2}} \w{{0,60}}               # not `iPhone`, `myBCA`
    | \b [A-Z]\w{{1,60}} (?:Error|Exception|Controller|Handler|Service|Repository) \b
    | (?<![=!]) [=!]==?(?!=) | && | \|\|[ ]\w | \w::\w | := | \+= | \)[ ]?=>
    | \{{ (?![\w ]{{1,30}}\}}) [^\n]{{0,80}}                                # not `Dear {{name}}`
    | ^[ \t]{{0,40}} [a-z_][\w.\[\]]{{0,60}} [ ]?=[ ]? \S{{1,80}}
    | \b(?:const|let|var|val) [ ]\w{{1,60}}[ ]?=
    | ^[ \t]{{0,40}} import[ ][\w.]{{1,80}}(?:[ ]as[ ]\w{{1,40}})?;?$
    | ^[ \t]{{0,40}} from[ ][\w.]{{1,80}}[ ]import\b
    | ^[ \t]{{0,40}} (?:class[ ][A-Z]\w{{0,60}}[:(] | return[ ][^\n]{{1,80}};$ | \#include | \#!)
    | ^[ \t]{{0,40}} (?:if|for|while|elif)[ ][^\n]{{1,120}}:\n[ \t]{{2,40}}[a-z]
    | \bSELECT\b[^\n]{{1,200}}\bFROM\b | (?i:\bselect[ ]\*[ ]from\b)
    | (?i:\bselect[ ][\w, ]{{1,80}}[ ]from[ ]\w{{1,40}}(?:;$|[ ]where[ ]\w{{1,40}}[ ]?[=<>]))
    | \b(?:INSERT[ ]INTO|DELETE[ ]FROM|(?:CREATE|ALTER|DROP)[ ]TABLE|UPDATE[ ]\w{{1,40}}[ ]SET)\b
    | \b(?:{_PROGRAMS})[ ](?:{_VERBS})\b | \b(?:sudo|chmod|chown)[ ]\S | \b(?:rm|ls|curl|grep)[ ]-\w
    | (?<!\S)--[a-z][a-z-]{{1,40}} | \$[A-Z]{{4,40}}\b | ^\$[ ][a-z]
    | \b(?=[a-f]{{0,63}}\d)(?=\d{{0,63}}[a-f]\w)[0-9a-f]{{7,64}}\b          # a hash
    | (?<![\w-])(?=[A-Za-z_-]{{0,80}}\d)(?=[\w-]{{0,80}}[a-z])(?a:[\w-]{{0,40}}\w{{24}})  # a key
    | -----BEGIN | \bTraceback\b
"""

_TERMS = (
    "endpoints?|back-?end|front-?end|middleware|refactor(?:s|ed|ing)?|repos?|repositor(?:y|ies|i)"
    "|pull requests?|merge conflicts?|commit hash|worktrees?|code ?base|source code|kode sumber"
    "|stack traces?|unit tests?|environment variables?|null pointer|race condition|foreign keys?"
    "|primary keys?|(?:database|db) (?:schema|migration|quer(?:y|ies)|table|index)s?|skema database"
    "|webhooks?|websockets?|cron|regex|microservices?|boolean|mutex|idempotent|async|linter"
    "|git|github|gitlab|docker|kubernetes|nginx|redis|postgres(?:ql)?|mysql|sqlite|mongodb|graphql"
    "|javascript|typescript|laravel|django|fastapi|webpack|npm|oauth2?|sql|json|yaml|html|css|php"
)
#: As written only: `api` is Indonesian for fire, and people react, and rest.
_CAPITALS = r"APIs?|SDKs?|JWT|ORM|CI/CD|CRUD|CLI|SSH|HTTPS?|RESTful|Python|(?<=[a-z,] )React"

JARGON = rf"(?<![\w-])(?:(?i:{_TERMS})|{_CAPITALS})(?!\w)"
