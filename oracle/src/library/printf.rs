//! Output. It is compared as bytes, so `printf` may become `puts` or `putchar`.

use std::iter::Peekable;

use super::strings::{bytes_until, text};
use super::use_hidden_state;
use crate::arithmetic::Format;
use crate::contract::Interface;
use crate::lane::{Lane, mask, sign_extend};
use crate::layout::Scalar;
use crate::process::Process;
use crate::stop::Stop;

/// The widest field, and the greatest precision.
const FIELD_LIMIT: usize = 4096;

/// A stream after the other arguments, if there is one, takes the place of standard output.
#[derive(Clone, Copy, Debug)]
pub enum Output {
    Formatted {
        has_stream: bool,
    },
    /// `puts` and `fputs`
    Text,
    Char,
    /// `fwrite`
    Block,
}

/// One `%` directive.
#[derive(Default)]
struct Directive {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// The width that `h` or `hh` cuts the value to.
    cut: Option<u32>,
    conversion: u8,
}

type Arguments<'a> = dyn Iterator<Item = (Scalar, Lane)> + 'a;

fn unsupported() -> Stop {
    Stop::unsupported("a printf directive that is unknown or does not fit its argument")
}

pub(super) fn print(
    run: &mut Process,
    output: Output,
    interface: &Interface,
    args: &[Lane],
) -> Result<Lane, Stop> {
    use_hidden_state(run)?;
    let width = interface.result.scalars[0].bits();
    let (stream, bytes, result) = match output {
        Output::Formatted { has_stream } => {
            let template = text(run, &args[usize::from(has_stream)], u64::MAX)?;
            let scalars =
                interface.params.iter().flat_map(|param| param.layout.scalars.iter().copied());
            let mut values = scalars.zip(args.iter().copied()).skip(1 + usize::from(has_stream));
            let bytes = format(run, &template, &mut values)?;
            let count = Lane::of(bytes.len() as u64);
            (args.first().filter(|_| has_stream), bytes, count)
        }
        Output::Text => {
            let mut bytes = text(run, &args[0], u64::MAX)?;
            if args.len() == 1 {
                bytes.push(b'\n');
            }
            (args.get(1), bytes, run.alu.uncertain(Lane::of(1u8), mask(width) >> 1))
        }
        Output::Char => {
            run.count(&args[0]).map(|char| (args.get(1), vec![char as u8], Lane::of(char as u8)))?
        }
        Output::Block => {
            let (size, count) = (run.count(&args[1])?, run.count(&args[2])?);
            let bytes = bytes_until(run, &args[0], size.saturating_mul(count), None)?;
            (args.get(3), bytes, Lane::of(if size == 0 { 0 } else { count }))
        }
    };
    if !bytes.is_empty() {
        let stream = stream
            .map(|stream| run.alu.demand(stream, "the stream is poison or undef"))
            .transpose()?;
        run.spend(bytes.len() as u64)?;
        run.events.emit(stream, &bytes);
    }
    Ok(Lane { bits: result.bits & mask(width), ..result })
}

fn format(run: &mut Process, format: &[u8], args: &mut Arguments) -> Result<Vec<u8>, Stop> {
    let mut out = Vec::new();
    let mut rest = format.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        if byte != b'%' || rest.next_if_eq(&b'%').is_some() {
            out.push(byte);
            continue;
        }
        let directive = read_directive(run, &mut rest, args)?;
        let argument = args.next().ok_or(Stop::undefined("printf has too few arguments"))?;
        let (prefix, digits) = convert(run, &directive, argument)?;
        directive.pad(prefix.as_bytes(), &digits, &mut out);
    }
    Ok(out)
}

fn read_directive(
    run: &mut Process,
    rest: &mut Peekable<impl Iterator<Item = u8>>,
    args: &mut Arguments,
) -> Result<Directive, Stop> {
    let mut directive = Directive {
        flags: std::iter::from_fn(|| rest.next_if(|byte| b"-+ #0".contains(byte))).collect(),
        ..Directive::default()
    };
    let width = field(run, rest, args)?;
    if width < 0 {
        directive.flags.push(b'-');
    }
    directive.width = width.unsigned_abs() as usize;
    if rest.next_if_eq(&b'.').is_some() {
        directive.precision = usize::try_from(field(run, rest, args)?).ok();
    }
    while let Some(length) = rest.next_if(|byte| b"hlLzjt".contains(byte)) {
        directive.cut = (length == b'h').then(|| directive.cut.map_or(16, |_| 8));
    }
    directive.conversion = rest.next().ok_or_else(unsupported)?;
    let widest = directive.width.max(directive.precision.unwrap_or(0));
    if widest > FIELD_LIMIT { Err(unsupported()) } else { Ok(directive) }
}

/// A width or a precision: digits, or `*` for the next argument.
fn field(
    run: &mut Process,
    rest: &mut Peekable<impl Iterator<Item = u8>>,
    args: &mut Arguments,
) -> Result<i32, Stop> {
    if rest.next_if_eq(&b'*').is_some() {
        return Ok(run.count(&args.next().ok_or_else(unsupported)?.1)? as i32);
    }
    let digits = std::iter::from_fn(|| rest.next_if(u8::is_ascii_digit));
    Ok(digits.fold(0i32, |number, digit| {
        number.saturating_mul(10).saturating_add(i32::from(digit - b'0'))
    }))
}

/// An argument's sign or base prefix, and the rest of its text.
fn convert(
    run: &mut Process,
    directive: &Directive,
    (scalar, lane): (Scalar, Lane),
) -> Result<(&'static str, Vec<u8>), Stop> {
    let bits = run.alu.demand(&lane, "printf is given poison or undef")?;
    let (prefix, text) = match (directive.conversion, scalar) {
        (b's', Scalar::Ptr { .. }) => {
            let most = directive.precision.map_or(u64::MAX, |most| most as u64);
            return Ok(("", text(run, &lane, most)?));
        }
        (b'c', Scalar::Int(_)) => return Ok(("", vec![bits as u8])),
        (b'p', Scalar::Ptr { bits: width, .. }) => {
            let address = run.memory.address_of(&mut run.alu, lane, width);
            ("0x", format!("{:x}", run.count(&address)?))
        }
        (b'd' | b'i' | b'u' | b'x' | b'X' | b'o', Scalar::Int(width @ ..=64)) => {
            directive.integer(bits, directive.cut.unwrap_or(width))
        }
        (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', Scalar::Float(kind)) => {
            directive.float(Format::of(kind).approximate(bits))
        }
        _ => return Err(unsupported()),
    };
    let is_upper = directive.conversion.is_ascii_uppercase();
    Ok((prefix, if is_upper { text.to_uppercase() } else { text }.into_bytes()))
}

impl Directive {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find_map(|(applies, sign)| applies.then_some(sign)).unwrap_or("")
    }

    fn integer(&self, bits: u128, width: u32) -> (&'static str, String) {
        let (unsigned, signed, least) =
            (bits & mask(width), sign_extend(bits, width), self.precision.unwrap_or(1));
        let base = |prefix| if self.has(b'#') && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.conversion {
            b'u' => ("", format!("{unsigned:0least$}")),
            b'x' => (base("0x"), format!("{unsigned:0least$x}")),
            b'X' => (base("0X"), format!("{unsigned:0least$x}")),
            b'o' => (base("0"), format!("{unsigned:0least$o}")),
            _ => (self.sign(signed < 0), format!("{:0least$}", signed.unsigned_abs())),
        };
        (prefix, if unsigned == 0 && least == 0 { String::new() } else { digits })
    }

    fn float(&self, value: f64) -> (&'static str, String) {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            text.split_once('e').map_or((text.clone(), 0), |(digits, exponent)| {
                (digits.to_owned(), exponent.parse().unwrap_or(0))
            })
        };
        let with_exponent = |(digits, exponent): (String, i32)| format!("{digits}e{exponent:+03}");
        let trimmed = |text: String| {
            let is_padded = text.contains('.') && !self.has(b'#');
            if is_padded {
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            } else {
                text
            }
        };
        let text = match self.conversion.to_ascii_lowercase() {
            _ if !size.is_finite() => format!("{size}").to_lowercase(),
            b'f' => format!("{size:.precision$}"),
            b'e' => with_exponent(scientific(precision)),
            _ => match (scientific(precision.max(1) - 1), precision.max(1) as i32) {
                ((_, exponent), digits) if (-4..digits).contains(&exponent) => {
                    trimmed(format!("{size:.*}", (digits - 1 - exponent) as usize))
                }
                ((digits, exponent), _) => with_exponent((trimmed(digits), exponent)),
            },
        };
        (self.sign(value.is_sign_negative()), text)
    }

    fn pad(&self, prefix: &[u8], text: &[u8], out: &mut Vec<u8>) {
        let gap = self.width.saturating_sub(prefix.len() + text.len());
        let takes_zeros = self.precision.is_none() || b"fFeEgG".contains(&self.conversion);
        let parts = match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, text, &b" ".repeat(gap)].concat(),
            (_, true) => [prefix, &b"0".repeat(gap), text].concat(),
            _ => [&b" ".repeat(gap), prefix, text].concat(),
        };
        out.extend(parts);
    }
}
