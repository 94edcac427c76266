//! The HTML page and the Markdown summary.

use super::*;

const MARKUP: &str = "</dd></pre><script>document.title='ran'</script><img src=x>``` | [a](b)";

/// The sample, with markup in all that an optimizer or its IR could have written.
fn report_with_markup() -> Scratch {
    let scratch = with_sample();
    edit_example(&scratch, |example| {
        for place in ["/pass", "/source", "/output", "/symptom/actual", "/optimizer/name"] {
            *example.pointer_mut(place).unwrap() = MARKUP.into();
        }
    });
    scratch.run("triage report").exits(0);
    scratch
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{rest}")).1
    });
}

#[test]
fn new_findings_come_first_and_an_idle_pass_is_named() {
    let scratch = with_sample();
    scratch.run("fuzz --builtin --passes verify --cases 64").exits(3);
    scratch.run(&format!("{FUZZ_MISCOMPILE} {ONCE} --seed 1")).exits(0);
    scratch.run("triage report").exits(0);
    let parts =
        ["1 new", "New", "instsimplify-", "ptrtoint", "misfold check --builtin", "Still failing"];
    for name in ["report.html", "report.md"] {
        let report = scratch.read(&format!("misfold-out/{name}"));
        assert_in_order(&report, &parts);
        assert_in_order(&report, &["Passes", "ever changed anything", "verify", "Generated"]);
    }
}

#[test]
fn markup_stays_text() {
    let scratch = report_with_markup();
    let page = scratch.read("misfold-out/report.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img"));
    let quoted = MARKUP.replace('|', "\\|");
    let summary = scratch.read("misfold-out/report.md");
    assert_in_order(&summary, &["| ```` miscompile in ", &quoted, " ```` |"]);
}

#[test]
#[ignore = "needs Debian's chromium"]
fn a_browser_lays_the_page_out_and_runs_nothing_in_it() {
    let scratch = report_with_markup();
    // The page allows no script, so a second page measures it in a frame.
    scratch.write(
        "measure.html",
        r#"<iframe src="misfold-out/report.html" width="1000"></iframe><script>onload = () => {
          const page = frames[0].document, all = (css) => [...page.querySelectorAll(css)];
          all("details").forEach((details) => details.open = true);
          const [left, right] = all(".diff td").map((cell) => cell.getBoundingClientRect());
          document.body.textContent = JSON.stringify({
            title: page.title.startsWith("misfold"),
            live: all("script, img, a, link").length,
            quoted: page.body.innerText.includes("<img src=x>"),
            beside: left.top == right.top && left.right <= right.left && right.width > 300,
            plots: all("svg path").filter((path) => path.getBBox().height > 10).length,
            fits: page.documentElement.scrollWidth <= 1000,
          });
        }</script>"#,
    );
    let browse = r#"chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --user-data-dir=profile \
        --allow-file-access-from-files $([ "$(id -u)" != 0 ] || echo --no-sandbox) \
        --dump-dom "file://$PWD/measure.html""#;
    let seen = r#"{"title":true,"live":0,"quoted":true,"beside":true,"plots":2,"fits":true}"#;
    shell(&scratch, browse).exits(0).says(seen);
}
