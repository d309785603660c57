//! Makes a man page from a page of the docs, so that the two cannot differ.

use std::fmt::Write;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub struct Topic<'a> {
    pub name: &'a str,
    pub section: u8,
    pub markdown: &'a str,
}

pub fn page(topic: &Topic) -> String {
    let mut roff = format!(".TH {} {} \"\" cutline\n", topic.name, topic.section);
    // A table is too wide for a terminal, so each row is a tagged paragraph whose cells carry their headers.
    let (mut headers, mut in_header, mut column) = (Vec::<String>::new(), false, 0);
    for event in Parser::new_ext(topic.markdown, Options::ENABLE_TABLES) {
        let request = match event {
            Event::Text(text) | Event::Code(text) if in_header => {
                headers.last_mut().into_iter().for_each(|header| *header += &escape(&text));
                continue;
            }
            Event::Text(text) => {
                roff += &escape(&text);
                continue;
            }
            Event::Code(text) => {
                _ = write!(roff, "\\fB{}\\fR", escape(&text));
                continue;
            }
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => {
                format!(".SH NAME\n{} \\- ", escape(topic.name))
            }
            Event::End(TagEnd::Heading(HeadingLevel::H1)) => ".SH DESCRIPTION\n".to_owned(),
            Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) => ".SH ".to_owned(),
            Event::Start(Tag::Heading { .. }) => ".SS ".to_owned(),
            Event::Start(Tag::Paragraph) => ".PP\n".to_owned(),
            Event::Start(Tag::Item) => ".IP \\(bu 2\n".to_owned(),
            Event::Start(Tag::CodeBlock(_)) => ".PP\n.RS 4\n.nf\n".to_owned(),
            Event::End(TagEnd::CodeBlock) => ".fi\n.RE\n".to_owned(),
            Event::Start(Tag::TableHead) | Event::End(TagEnd::TableHead) => {
                in_header = !in_header;
                headers.truncate(if in_header { 0 } else { headers.len() });
                continue;
            }
            Event::Start(Tag::TableCell) if in_header => {
                headers.push(String::new());
                continue;
            }
            Event::Start(Tag::TableRow) => {
                column = 0;
                ".TP\n".to_owned()
            }
            Event::Start(Tag::TableCell) => {
                column += 1;
                match (column, headers.len()) {
                    (1, _) | (_, 2) => String::new(),
                    (2, _) => format!("{}: ", headers[1]),
                    _ => format!(".br\n{}: ", headers[column - 1]),
                }
            }
            Event::SoftBreak | Event::HardBreak => String::new(),
            _ => continue,
        };
        if !roff.ends_with('\n') {
            roff.push('\n');
        }
        roff += &request;
    }
    roff + "\n"
}

fn escape(text: &str) -> String {
    let line = |line: &str| {
        let escaped = line
            .replace('\\', "\\e")
            .replace('-', "\\-")
            .replace('\'', "\\(aq")
            .replace('"', "\\(dq")
            .replace('~', "\\(ti")
            .replace('^', "\\(ha");
        if escaped.starts_with('.') { format!("\\&{escaped}") } else { escaped }
    };
    text.split_inclusive('\n').map(line).collect()
}
