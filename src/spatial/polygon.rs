use glam::{Vec3A, Vec4};
use smallvec::SmallVec;

/// The corners of a convex polygon. A triangle that eight planes have cut needs no allocation.
pub type Polygon = SmallVec<[Vec3A; 11]>;

/// The part that is on the positive side of every plane, by Sutherland and Hodgman's method.
pub fn clip_polygon(mut polygon: Polygon, planes: impl IntoIterator<Item = Vec4>) -> Polygon {
    for plane in planes {
        let distance = |point: &Vec3A| plane.dot(point.extend(1.0));
        if polygon.iter().all(|point| distance(point) >= 0.0) {
            continue;
        }
        let unclipped = std::mem::take(&mut polygon);
        for (from, to) in unclipped.iter().zip(unclipped.iter().cycle().skip(1)) {
            let (a, b) = (distance(from), distance(to));
            polygon.extend((a >= 0.0).then_some(*from));
            polygon.extend(((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(*to, a / (a - b))));
        }
    }
    polygon
}
