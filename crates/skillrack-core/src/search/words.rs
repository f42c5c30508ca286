//! Cuts text into the terms that search compares. Skills and queries go through the same code.

use std::collections::VecDeque;

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Anything longer is a hash or Base64.
const LONGEST_WORD: usize = 48;

/// Lower-cases, folds accents and stems. Text written without spaces becomes overlapping pairs.
#[derive(Clone, Default)]
pub(super) struct Words {
    /// Stemming would otherwise be most of the time that indexing takes.
    stems: foldhash::HashMap<Box<str>, Box<str>>,
    token: Token,
}

pub(super) struct Stream<'a> {
    words: &'a mut Words,
    text: &'a str,
    at: usize,
    pending: VecDeque<String>,
}

impl Tokenizer for Words {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        self.token.reset();
        Stream { words: self, text, at: 0, pending: VecDeque::new() }
    }
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        if !self.next_word() {
            return false;
        }
        let Words { stems, token } = &mut *self.words;
        if let Some(known) = stems.get(token.text.as_str()) {
            token.text.clear();
            token.text.push_str(known);
        } else {
            let stem = stem(&token.text);
            stems.insert(token.text.as_str().into(), stem.as_str().into());
            token.text = stem;
        }
        token.position = token.position.wrapping_add(1);
        true
    }

    fn token(&self) -> &Token {
        &self.words.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.words.token
    }
}

/// The first `most` words of a text, not yet stemmed.
pub(super) fn split(text: &str, most: usize) -> Vec<String> {
    let mut words = Words::default();
    let mut stream = words.token_stream(text);
    std::iter::from_fn(|| stream.next_word().then(|| stream.token().text.clone())).take(most).collect()
}

pub(super) fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

impl Stream<'_> {
    fn next_word(&mut self) -> bool {
        loop {
            if let Some(word) = self.pending.pop_front() {
                self.words.token.text = word;
                return true;
            }
            let Some(start) = self.skip_while(false) else { return false };
            let end = self.skip_while(true).unwrap_or(self.text.len());
            let run = &self.text[start..end];
            if !run.is_ascii() {
                self.pending.extend(split_foreign(run));
                if let Some(last) = self.pending.back_mut() {
                    spell_out_symbols(last, "", &self.text[end..]);
                }
            } else if run.len() <= LONGEST_WORD {
                let word = &mut self.words.token.text;
                word.clear();
                word.push_str(run);
                word.make_ascii_lowercase();
                spell_out_symbols(word, &self.text[..start], &self.text[end..]);
                return true;
            }
        }
    }

    /// Moves past the characters that are, or are not, part of a word, unless the text ends first.
    fn skip_while(&mut self, in_word: bool) -> Option<usize> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            let (is_letter, width) = if byte.is_ascii() {
                (byte.is_ascii_alphanumeric(), 1)
            } else {
                let c = self.text[self.at..].chars().next()?;
                (c.is_alphanumeric() || (in_word && is_combining_mark(c)), c.len_utf8())
            };
            if is_letter != in_word {
                return Some(self.at);
            }
            self.at += width;
        }
    }
}

/// Makes `C++`, `C#` and `.NET` the same as `cpp`, `csharp` and `dotnet`.
fn spell_out_symbols(word: &mut String, before: &str, after: &str) {
    if word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic() {
        if after.starts_with("++") {
            word.push_str("pp");
        } else if after.starts_with('#') {
            word.push_str("sharp");
        }
    } else if word == "net"
        && let Some(before) = before.strip_suffix('.')
    {
        let last = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        if ["", "asp", "ado", "vb", "ml"].iter().any(|prefix| last.eq_ignore_ascii_case(prefix)) {
            word.insert_str(0, "dot");
        }
    }
}

fn split_foreign(run: &str) -> Vec<String> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let letters: Vec<char> =
        run.nfkd().filter(|c| !is_accent(c)).nfc().flat_map(char::to_lowercase).collect();
    let mut words = Vec::new();
    for part in letters.chunk_by(|left, right| is_unspaced(*left) == is_unspaced(*right)) {
        if !is_unspaced(part[0]) {
            words.extend(
                (part.len() <= LONGEST_WORD).then(|| part.iter().copied().fold(String::new(), push_plain)),
            );
            continue;
        }
        for (place, letter) in part.iter().enumerate() {
            // One ideograph can be a word.
            words.extend((part.len() == 1 || is_ideograph(*letter)).then(|| letter.to_string()));
            words.extend(part.get(place..place + 2).map(String::from_iter));
        }
    }
    words
}

/// Folds the letters that Unicode does not take apart.
fn push_plain(mut word: String, letter: char) -> String {
    match letter {
        'ß' => word.push_str("ss"),
        'æ' => word.push_str("ae"),
        'œ' => word.push_str("oe"),
        'ø' => word.push('o'),
        'ł' => word.push('l'),
        'đ' => word.push('d'),
        'ı' => word.push('i'),
        _ => word.push(letter),
    }
    word
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// Chinese, Japanese and Thai have no spaces, and Korean joins particles to its words.
fn is_unspaced(c: char) -> bool {
    is_ideograph(c)
        || matches!(c, '\u{e00}'..='\u{eff}' | '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}')
}
