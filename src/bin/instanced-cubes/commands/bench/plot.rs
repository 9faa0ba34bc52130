//! Frame time against size, on logarithmic axes.

use super::results::{FRAME_MS_AT_60_HZ, Results};
use crate::{
    output::{Destination, extension},
    scenes::Mode,
    text::grouped,
};
use anyhow::{Result, anyhow, bail};
use glam::UVec2;
use instanced_cubes::Picture;
use plotters::{coord::Shift, prelude::*};
use std::path::Path;

const SIZE: (u32, u32) = (960, 600);
const FONT: &str = "sans-serif";

/// Okabe and Ito's colours, which colour-blind readers can tell apart. One for each technique.
const COLORS: [RGBColor; 6] = [
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(0, 0, 0),
];

pub struct PlotFile {
    destination: Destination,
    is_png: bool,
}

impl PlotFile {
    pub fn new(path: &Path) -> Result<Self> {
        let is_png = match extension(path).as_str() {
            "png" => true,
            "svg" | "" => false,
            other => bail!("cannot write {}: plots are .svg or .png, not .{other}", path.display()),
        };
        Ok(Self { destination: Destination::new(path)?, is_png })
    }

    pub fn save(&self, results: &Results) -> Result<()> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| anyhow!("the embedded font is not valid"))?;
        self.destination.write(|out| {
            if self.is_png {
                let mut rgb = vec![0; 3 * (SIZE.0 * SIZE.1) as usize];
                draw(&BitMapBackend::with_buffer(&mut rgb, SIZE).into_drawing_area(), results)?;
                let pixels =
                    rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]);
                Ok(Picture::new(UVec2::from(SIZE), pixels.collect())?.write_png(out)?)
            } else {
                let mut svg = String::new();
                draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), results)?;
                Ok(out.write_all(svg.as_bytes())?)
            }
        })
    }
}

fn draw<B: DrawingBackend<ErrorType: 'static>>(
    area: &DrawingArea<B, Shift>,
    results: &Results,
) -> Result<()> {
    let points = |series| {
        results.timings(series).map(|(size, timing)| (size as f64, timing.frame_ms.median))
    };
    let all = || results.series.iter().flat_map(|&series| points(series));
    let padded = |values: Vec<f64>| {
        let (min, max) =
            (values.iter().copied().reduce(f64::min), values.into_iter().reduce(f64::max));
        min.unwrap_or(1.0) / 1.5..max.unwrap_or(1.0) * 1.5
    };
    let sizes = padded(all().map(|(size, _)| size).collect());
    let times = padded(all().map(|(_, ms)| ms).chain([FRAME_MS_AT_60_HZ]).collect());

    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(area)
        .caption(&results.renderer, (FONT, 22))
        .margin(18)
        .x_label_area_size(48)
        .y_label_area_size(76)
        .build_cartesian_2d(sizes.clone().log_scale(), times.log_scale())?;
    let number = |&value: &f64| {
        if value < 1.0 { format!("{}", value as f32) } else { grouped(value.round() as u64) }
    };
    chart
        .configure_mesh()
        .x_desc(results.objects)
        .y_desc("milliseconds for each frame")
        .x_label_formatter(&number)
        .y_label_formatter(&number)
        .label_style((FONT, 16))
        .bold_line_style(BLACK.mix(0.12))
        .light_line_style(TRANSPARENT)
        .draw()?;

    let at_60_hz = [sizes.start, sizes.end].map(|size| (size, FRAME_MS_AT_60_HZ));
    chart.draw_series(LineSeries::new(at_60_hz, BLACK.mix(0.5)))?;
    chart.draw_series([Text::new(
        "60 Hz",
        (sizes.end / 2.0, FRAME_MS_AT_60_HZ * 1.45),
        (FONT, 15),
    )])?;

    for &series in &results.series {
        let first_of_technique =
            results.series.iter().position(|other| other.method == series.method);
        let color = COLORS[first_of_technique.unwrap_or(0) % COLORS.len()];
        let (line, gap) = (color.stroke_width(2), 5);
        let drawn = match series.mode {
            Mode::Instanced => chart.draw_series(LineSeries::new(points(series), line))?,
            Mode::Individual => {
                let points: Vec<_> = points(series).collect();
                chart.draw_series(DashedLineSeries::new(points, gap, gap, color.stroke_width(1)))?
            }
        };
        drawn.label(series.name()).legend(move |(x, y)| {
            let (dash, gap) = if series.mode == Mode::Instanced { (20, 0) } else { (4, 4) };
            plotters::element::DashedPathElement::new([(x, y), (x + 20, y)], dash, gap, line)
        });
        chart.draw_series(points(series).map(|point| Circle::new(point, 3, color.filled())))?;
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 15))
        .background_style(WHITE.mix(0.9))
        .draw()?;
    Ok(area.present()?)
}
