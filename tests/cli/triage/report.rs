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
fn new_findings_lead_the_summary_and_an_idle_pass_is_named() {
    let scratch = with_sample();
    scratch.run("fuzz --builtin --passes verify --cases 64").exits(3);
    scratch.run(&format!("{FUZZ_MISCOMPILE} {ONCE} --seed 1")).exits(0);
    scratch.run("triage report").exits(0);
    let report = scratch.read("misfold-out/report.md");
    assert_in_order(
        &report,
        &["1 new", "New", "instsimplify-", "misfold check --builtin", "Still failing"],
    );
    for name in ["report.html", "report.md"] {
        let report = scratch.read(&format!("misfold-out/{name}"));
        assert_in_order(&report, &["Passes", "ever changed anything", "verify", "Generated"]);
    }
}

#[test]
fn markup_stays_text() {
    let scratch = report_with_markup();
    let page = scratch.read("misfold-out/report.html");
    assert!(
        page.contains("&lt;script&gt;")
            && page.matches("<script").count() == 1
            && !page.contains("<img")
    );
    let quoted = MARKUP.replace('|', "\\|");
    let summary = scratch.read("misfold-out/report.md");
    assert_in_order(&summary, &["| ```` ", &quoted, " ```` |"]);
}

/// Runs `script` on the report in a frame, since the page allows no script but its own. `click`
/// goes to whatever the browser has laid out in the middle of an element. Gives what it returns.
fn browse(scratch: &Scratch, script: &str) -> Value {
    let driver = r##"<iframe src="misfold-out/report.html" width="1200" height="800"></iframe><script>
        onload = () => {
          const page = frames[0].document, all = (css) => [...page.querySelectorAll(css)];
          const visible = (css) => all(css).filter((element) => element.checkVisibility());
          const click = (element) => {
            element.scrollIntoView({ block: "center" });
            const { x, y, width, height } = element.getBoundingClientRect();
            page.elementFromPoint(x + width / 2, y + height / 2).click();
          };
          const enter = (id, value) => {
            page.getElementById(id).value = value;
            page.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
          };
          document.body.textContent = `SEEN${JSON.stringify((() => { SCRIPT })())}SEEN`;
        }</script>"##;
    scratch.write("drive.html", driver.replace("SCRIPT", script));
    let browse = r#"chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --user-data-dir=profile \
        --allow-file-access-from-files $([ "$(id -u)" != 0 ] || echo --no-sandbox) \
        --dump-dom "file://$PWD/drive.html""#;
    let dumped = shell(scratch, browse).exits(0).stdout;
    serde_json::from_str(dumped.split("SEEN").nth(1).unwrap()).expect(&dumped)
}

#[test]
#[ignore = "needs Debian's chromium"]
fn a_browser_lays_the_page_out_and_runs_none_of_its_text() {
    let script = r#"all("tr.summary").forEach(click);
        const [left, right] = visible(".diff td").map((cell) => cell.getBoundingClientRect());
        return {
          title: page.title.startsWith("misfold"),
          live: all("script, img, a, link").length,
          quoted: page.body.innerText.includes("<img src=x>"),
          beside: left.top == right.top && left.right <= right.left && right.width > 300,
          plots: all("svg path").filter((path) => path.getBBox().height > 10).length,
          fits: page.documentElement.scrollWidth <= 1200,
        };"#;
    let seen =
        json!({"title": true, "live": 1, "quoted": true, "beside": true, "plots": 2, "fits": true});
    assert_eq!(browse(&report_with_markup(), script), seen);
}

#[test]
#[ignore = "needs Debian's chromium"]
fn a_table_of_2000_findings_sorts_filters_searches_and_opens() {
    let scratch = Scratch::new();
    for number in 0..2000 {
        let (id, pass) =
            (format!("id-{number}"), if number % 4 == 0 { "attributor" } else { "gvn" });
        plant(
            &scratch,
            &id,
            pass,
            [&format!("%y = add i8 %x, 1 ; {number}"), "%y = sub i8 %x, 1"],
            |_| {},
        );
        // The last ten have one cause.
        suspect(&scratch, &id, pass, &[&format!("fold{}x", number.min(1990))]);
    }
    scratch.run("triage report").exits(0);
    let script = r##"const rows = () => visible("tr.summary"), seen = {};
        const heading = (title) => all("#causes th button").find((it) => it.textContent == title);
        const first = (column) => rows()[0].cells[column].textContent;
        seen.start = [rows().length, visible(".finding").length, first(1)];
        click(heading("Findings"));
        seen.largest = [first(6), first(4)];
        click(rows()[0]);
        seen.opened = visible(".finding").length;
        click(rows()[0]);
        seen.closed = visible(".finding").length;
        click(heading("Severity"));
        click(heading("Severity"));
        seen.mildest = first(1);
        enter("pass", "attributor");
        seen.pass = rows().length;
        enter("severity", "high");
        seen.both = rows().length;
        enter("pass", "");
        enter("search", "FOLD77x turns");
        seen.found = [rows().length, page.getElementById("shown").value];
        return seen;"##;
    let seen = json!({
        "start": [1991, 0, "high"], "largest": ["10", "fold1990x"], "opened": 10, "closed": 0,
        "mildest": "medium", "pass": 499, "both": 1, "found": [1, "1 of 1991 causes"],
    });
    assert_eq!(browse(&scratch, script), seen);
}
