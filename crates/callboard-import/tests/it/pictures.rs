//! Our drawing of a map, against the picture that Tiled's own renderer makes of it.
//!
//! Each `NAME.tiled.png` is from `tmxrasterizer --no-smoothing NAME.tmx NAME.tiled.png`, of Tiled 1.8.2. That program
//! does not read templates, so `orthogonal.tmx` first went through `tiled --export-map --detach-templates`.

use std::path::Path;

use glam::Mat2;

use crate::support::*;

#[derive(Clone)]
pub struct Picture {
    size: UVec2,
    /// With the colours multiplied by alpha, from 0 to 1.
    pixels: Vec<[f32; 4]>,
}

fn premultiplied(pixel: [u8; 4]) -> [f32; 4] {
    let [r, g, b, a] = pixel.map(|channel| f32::from(channel) / 255.0);
    [r * a, g * a, b * a, a]
}

impl Picture {
    fn decode(bytes: &[u8]) -> Self {
        let bitmap = Bitmap::decode(bytes).unwrap();
        Self { size: bitmap.size(), pixels: bitmap.rgba().as_chunks().0.iter().copied().map(premultiplied).collect() }
    }

    /// What an app's first level shows of an area, at one pixel to a unit. A placeholder fails the test.
    pub fn of(app: &App, area: Rect) -> Self {
        let (mut world, mut viewport) = (TestWorld::new(app), Viewport::default());
        world.frame(std::time::Duration::ZERO);
        (viewport.window, viewport.view.center) = (area.size(), area.center());
        let size = area.size().as_uvec2();
        let mut picture = Self { size, pixels: vec![[0.0; 4]; size.element_product() as usize] };
        let mut textures = Textures::new(Images::clone(app.service().unwrap()));
        world.local::<DrawList>().paint(&viewport, &mut textures, &mut picture);
        picture
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.size.x + x) as usize].map(|channel| (channel * 255.0).round() as u8)
    }

    /// On black.
    fn save(&self, path: &Path) {
        let mut encoder = png::Encoder::new(std::fs::File::create(path).unwrap(), self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgb);
        let samples: Vec<u8> = self.pixels.iter().flat_map(|pixel| &pixel[..3]).map(|it| (it * 255.0) as u8).collect();
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    }
}

impl Painter for Picture {
    type Texture = Picture;

    fn load(&mut self, _: &str, bytes: &[u8]) -> Result<(Picture, UVec2), String> {
        let picture = Picture::decode(bytes);
        Ok((picture.clone(), picture.size))
    }

    fn image(&mut self, texture: &Picture, [a, b, c, d]: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        let (to_unit, tint) =
            (Mat2::from_cols(b - a, d - a).inverse(), premultiplied([tint.r, tint.g, tint.b, tint.a]));
        let (min, max) = (a.min(b).min(c).min(d).as_uvec2(), a.max(b).max(c).max(d).ceil().as_uvec2().min(self.size));
        for pixel in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| uvec2(x, y))) {
            let unit = to_unit * (pixel.as_vec2() + 0.5 - a);
            let under = &mut self.pixels[(pixel.y * self.size.x + pixel.x) as usize];
            if unit.cmpge(Vec2::ZERO).all() && unit.cmplt(Vec2::ONE).all() {
                let uv = uvs[0] + (uvs[1] - uvs[0]) * unit.x + (uvs[3] - uvs[0]) * unit.y;
                let texel = (uv * texture.size.as_vec2()).as_uvec2();
                let over = texture.pixels[(texel.y * texture.size.x + texel.x) as usize];
                *under = std::array::from_fn(|at| over[at] * tint[at] + under[at] * (1.0 - over[3] * tint[3]));
            }
        }
    }

    fn fill(&mut self, _: &[Vec2], _: Color) {
        panic!("a placeholder was drawn");
    }

    fn stroke(&mut self, _: &[Vec2], _: bool, _: f32, _: Color) {
        panic!("a line was drawn");
    }

    fn text(&mut self, _: &TextRun<'_>) {
        panic!("text was drawn");
    }
}

/// How many pixels differ. Our picture is left in the target folder, to look at.
fn differences(name: &str) -> usize {
    let maps = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/maps");
    let theirs = Picture::decode(&std::fs::read(maps.join(format!("{name}.tiled.png"))).unwrap());
    let app = Import::file(maps.join(format!("{name}.tmx"))).add_to(&game()).unwrap().into_app();

    let window = theirs.size.as_vec2();
    // On a turned tile, a pixel's centre can fall so near the edge between two texels that rounding decides.
    let ours = [[0.0, 0.0], [0.02, 0.02], [-0.02, 0.02], [0.02, -0.02], [-0.02, -0.02]]
        .map(|nudge| Picture::of(&app, Rect { min: Vec2::ZERO, max: window }.translated(nudge.into())));
    ours[0].save(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png")));

    // Tiled blends in eight bits.
    let differ = |a: [f32; 4], b: [f32; 4]| a.iter().zip(b).any(|(a, b)| (a - b).abs() > 3.0 / 255.0);
    (0..theirs.pixels.len()).filter(|&at| ours.iter().all(|it| differ(it.pixels[at], theirs.pixels[at]))).count()
}

#[test]
fn every_map_is_drawn_as_tiled_draws_it() {
    let names = ["orthogonal", "left-up", "isometric", "staggered", "hexagonal", "keyed"];
    assert_eq!(names.map(|name| (name, differences(name))), names.map(|name| (name, 0)));
}
