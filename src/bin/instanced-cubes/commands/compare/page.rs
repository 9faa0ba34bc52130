//! A comparison as one HTML page that needs no other file.

use super::{
    comparison::{Comparison, Pair},
    report,
};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_safe;
use instanced_cubes::Picture;
use std::io::Write;

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> Result<()> {
    let summary = report::text(comparison);
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>instanced-cubes compare</title>\n<style>\n{}</style>\n<h1>{}</h1>\n<pre>{}</pre>\n",
        include_str!("page.css"),
        if comparison.matches() { "They match" } else { "They do not match" },
        encode_safe(&summary),
    )?;
    comparison.pairs.iter().try_for_each(|pair| write_pair(pair, &comparison.names, out))
}

fn write_pair(pair: &Pair, names: &[String; 2], out: &mut dyn Write) -> Result<()> {
    let [left, right] = names.each_ref().map(encode_safe);
    let [left_picture, right_picture] = pair.pictures.each_ref().map(data_url);
    write!(
        out,
        r#"<section>
<h2>{case}: {verdict}</h2>
<div class="names"><span>{left}</span><span>{right}</span></div>
<div class="wipe"><img alt="{right}" src="{}"><img alt="{left}" class="left" src="{}"></div>
<input type="range" aria-label="Wipe" step="0.1" oninput="this.parentNode.style.setProperty('--wipe', this.value + '%')">
"#,
        right_picture?,
        left_picture?,
        case = encode_safe(&pair.case),
        verdict = pair.fault().unwrap_or_else(|| "match".into()),
    )?;
    if let Some((pixels, diff)) = pair.differing_pixels.zip(pair.diff()) {
        let marks = data_url(&diff)?;
        let open = if pair.fault().is_some() { " open" } else { "" };
        writeln!(
            out,
            r#"<details{open}><summary>Differing pixels, in pink: {pixels}</summary><img alt="The differences" src="{marks}"></details>"#
        )?;
    }
    Ok(writeln!(out, "</section>")?)
}

fn data_url(picture: &Picture) -> Result<String> {
    let mut png = Vec::new();
    picture.write_png(&mut png)?;
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
}
