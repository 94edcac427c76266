use misfold_ir::*;
fn main() {
    let mut args = std::env::args().skip(1);
    let mode = args.next().unwrap();
    for path in args {
        match read(path.as_ref()) {
            Err(e) => println!("{e}"),
            Ok(m) if mode == "check" => {
                let t = m.to_string();
                match parse_and_verify(t.as_bytes(), &path) {
                    Err(e) => println!("AGAIN {e}"),
                    Ok(mut n) => {
                        n.dialect = m.dialect;
                        if n.to_string() != t {
                            println!("DIFF {path}")
                        }
                    }
                }
            }
            Ok(m) if mode == "quiet" => std::mem::forget(m),
            Ok(m) if mode == "own" => print!("; dialect {}\n{m}", m.dialect),
            Ok(m) => match print(&m, Dialect(mode.parse().unwrap())) {
                Ok(t) => print!("{t}"),
                Err(e) => println!("{e}"),
            },
        }
    }
}
