//! hayro has neither a command nor a Python package, so peers.py calls it through this.

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings, render};

/// Draws the pages from `start` up to `stop`, and lends each to `take`, as PNG or as RGBA.
/// `scale` turns a page's longer side into its scale. Gives false if the file does not open.
///
/// # Safety
/// `data` must point to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn draw(
    data: *const u8,
    size: usize,
    start: usize,
    stop: usize,
    png: bool,
    scale: extern "C" fn(f32) -> f32,
    take: extern "C" fn(*const u8, usize, usize),
) -> bool {
    let Ok(pdf) = Pdf::new(unsafe { std::slice::from_raw_parts(data, size) }.to_vec()) else {
        return false;
    };
    let (cache, reading, drawing) =
        (RenderCache::new(), InterpreterSettings::default(), RenderSettings::default());
    for page in pdf.pages().iter().take(stop).skip(start) {
        let (width, height) = page.render_dimensions();
        let factor = scale(width.max(height));
        let paper = PixmapSettings { x_scale: factor, y_scale: factor, bg_color: WHITE };
        let picture = render(page, &cache, &reading, &drawing, &paper);
        let rows = usize::from(picture.height());
        if png {
            let file = picture.into_png().expect("a PNG");
            take(file.as_ptr(), file.len(), rows);
        } else {
            let pixels = picture.data_as_u8_slice();
            take(pixels.as_ptr(), pixels.len(), rows);
        }
    }
    true
}
