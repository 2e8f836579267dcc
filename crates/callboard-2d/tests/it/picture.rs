//! A painter that fills pixels in memory, and writes only the methods that it must.

use std::time::Duration;

use crate::support::*;

/// It takes quads to be upright boxes, and samples the nearest texel.
pub struct Picture {
    pub size: UVec2,
    /// Red and alpha.
    pub pixels: Vec<[u8; 2]>,
    pub loads: usize,
}

impl Picture {
    pub fn new(size: UVec2) -> Self {
        Self { size, pixels: vec![[0; 2]; size.element_product() as usize], loads: 0 }
    }

    /// Renders a frame in a window of this size, and paints it.
    pub fn of(world: &mut TestWorld, size: UVec2) -> Self {
        world.local::<Viewport>().window = size.as_vec2();
        let viewport = *world.frame(Duration::ZERO).local::<Viewport>();
        let mut textures = Textures::new(world.service::<Images>().map(|it| Images::clone(it)).unwrap_or_default());
        let mut picture = Self::new(size);
        world.local::<DrawList>().paint(&viewport, &mut textures, &mut picture);
        assert_eq!(textures.missing(), []);
        picture
    }

    /// `#` is opaque, `.` is clear and `+` is in between.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |&[_, alpha]: &[u8; 2]| ['.', '+', '#'][usize::from(alpha > 0) + usize::from(alpha == 255)];
        self.pixels.chunks(self.size.x as usize).map(|row| row.iter().map(symbol).collect()).collect()
    }

    fn cover(&mut self, corners: &[Vec2], mut color_at: impl FnMut(Vec2) -> [u8; 2]) {
        let area = corners.iter().map(|&at| Rect { min: at, max: at }).reduce(|a, b| a.union(&b)).unwrap();
        for (pixel, at) in self.pixels.iter_mut().zip(0..) {
            let middle = uvec2(at % self.size.x, at / self.size.x).as_vec2() + 0.5;
            if area.contains(middle) {
                let [red, alpha] = color_at((middle - area.min) / area.size());
                let mixed = math::lerp(pixel[0].into(), red.into(), f32::from(alpha) / 255.0).round() as u8;
                *pixel = [mixed, pixel[1].max(alpha)];
            }
        }
    }
}

impl Painter for Picture {
    type Texture = Bitmap;

    fn load(&mut self, _: &str, bytes: &[u8]) -> Result<(Bitmap, UVec2), String> {
        self.loads += 1;
        Bitmap::decode(bytes).map(|bitmap| (bitmap.clone(), bitmap.size())).map_err(|error| error.to_string())
    }

    fn image(&mut self, texture: &Bitmap, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        let order = |&corner: &usize| corners[corner].element_sum() as i32;
        let (first, last) = ((0..4).min_by_key(order).unwrap(), (0..4).max_by_key(order).unwrap());
        self.cover(&corners, |part| {
            let texel = ((uvs[first] + (uvs[last] - uvs[first]) * part) * texture.size().as_vec2()).as_uvec2();
            let texel = texel.min(texture.size() - 1);
            let [r, g, b, a] = texture.rgba().as_chunks().0[(texel.y * texture.size().x + texel.x) as usize];
            let color = Color::rgba(r, g, b, a).tinted(tint);
            [color.r, color.a]
        });
    }

    fn fill(&mut self, points: &[Vec2], color: Color) {
        self.cover(points, |_| [color.r, color.a]);
    }

    fn stroke(&mut self, _: &[Vec2], _: bool, _: f32, _: Color) {
        panic!("no test paints a whole line");
    }
}
