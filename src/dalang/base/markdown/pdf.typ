// Sets the tree that pdf.py makes. Its strings are only ever shown.
#let source = json(bytes(sys.inputs.document))
#let (faint, rule, tint) = (rgb("#675e4e"), rgb("#d5ccb8"), rgb("#f6f2e9"))
#let may-break = h(0.01pt) // a zero-width space would be copied with the text
#let symbols = ("Noto Emoji", "Noto Sans Symbols", "New Computer Modern Math")
#let mono = ("DejaVu Sans Mono", ..symbols)
// A font that has a character is not always the one that draws it well.
#let sans = (
  (name: "Noto Sans Devanagari", covers: regex("\p{Devanagari}")),
  "Noto Sans",
  (name: "New Computer Modern Math", covers: regex("[\u{2190}-\u{22ff}]")),
  ..symbols,
)

#set document(title: source.title)
#set text(font: sans, size: 10pt, fill: rgb("#211d17"))
#set par(leading: 0.72em, spacing: 1.2em)
#set page(
  paper: "a4",
  margin: (x: 2cm, top: 2cm, bottom: 2.4cm),
  footer: context text(8pt, faint)[
    #source.title #h(1fr) #counter(page).display("1 / 1", both: true)
  ],
)
#set list(indent: 0.6em, spacing: 0.9em)
#set enum(indent: 0.6em, spacing: 0.9em)
#set table(stroke: 0.5pt + rule, inset: (x: 0.55em, y: 0.6em))
#show heading: set block(above: 1.5em, below: 0.9em)
#show heading.where(level: 1): set text(19pt)
#show heading.where(level: 2): set text(14pt)
#show heading.where(level: 3): set text(11.5pt)
#show link: set text(rgb("#7d5810"))
#show raw: set text(font: mono, size: 8.2pt)
#show raw: it => {
  show regex("[!-~]{60,}"): word => word.text.clusters().chunks(5).map(array.join).join(may-break)
  it
}

#let panel = block.with(width: 100%, fill: tint, inset: 8pt, radius: 3pt)
#let code(body) = text(font: mono, size: 0.88em, body)
#let wrappers = (
  p: block,
  div: block,
  dt: body => block(strong(body)),
  dd: pad.with(left: 1.5em),
  summary: body => block(strong(body)),
  blockquote: body => block(stroke: (left: 2pt + rule), inset: (left: 10pt, y: 3pt), body),
  hr: _ => line(length: 100%, stroke: 0.5pt + rule),
  br: _ => linebreak(),
  code: code,
  kbd: code,
  em: text.with(style: "italic"),
  i: text.with(style: "italic"),
  strong: strong,
  b: strong,
  s: strike,
  del: strike,
  ins: underline,
  mark: highlight,
  sub: sub,
  sup: super,
  ..range(1, 7).map(level => ("h" + str(level), heading.with(level: level))).to-dict(),
)

#let walk(nodes) = [] + for node in nodes {
  if type(node) == str {
    text(node)
  } else if node.tag == "long" {
    node.pieces.map(text).join(may-break)
  } else if node.tag == "pre" {
    panel(raw(node.text, lang: node.language, block: true, tab-size: 4))
  } else if node.tag == "link" {
    link(node.url, walk(node.children))
  } else if node.tag == "ul" {
    list(marker: if node.boxes { [] } else { [•] }, ..node.items.map(walk))
  } else if node.tag == "ol" {
    enum(start: node.start, ..node.items.map(walk))
  } else if node.tag == "table" {
    let sides = (center: center, right: right)
    let cells = node.cells.map(cell => align(sides.at(cell.align, default: start), walk(cell.children)))
    let head = if node.headed { node.columns } else { 0 }
    if node.caption != "" { block(sticky: true, strong(node.caption)) }
    set text(size: calc.max(3pt, calc.min(9pt, 58pt / node.columns)))
    table(
      columns: node.columns,
      table.header(..cells.slice(0, head).map(cell => table.cell(fill: tint, strong(cell)))),
      ..cells.slice(head),
    )
  } else {
    wrappers.at(node.tag, default: body => body)(walk(node.children))
  }
}

#walk(source.body)
