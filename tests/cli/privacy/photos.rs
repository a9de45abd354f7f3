use bytes::Bytes;
use img_parts::png::{Png, PngChunk};
use img_parts::{DynImage, ImageEXIF};

use super::project;

/// Stands for a position, a name or a serial number.
const PRIVATE: &[u8] = b"51.5007N";

/// Little-endian, with a description before the orientation.
fn exif(orientation: u8) -> Vec<u8> {
    let description = [0x0e, 1, 2, 0, 8, 0, 0, 0, 38, 0, 0, 0];
    let way_up = [0x12, 1, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0];
    [&b"II*\0\x08\0\0\0\x02\0"[..], &description, &way_up, &[0; 4], PRIVATE].concat()
}

fn published(name: &str, picture: &[u8]) -> Vec<u8> {
    let project = project();
    project.write("results/public.md", format!("![The rig]({name})")).write(&format!("results/{name}"), picture);
    project.run(&["build"]).exits(0);
    let (_, copy) = project.files("site").into_iter().find(|(name, _)| name.contains("picture-")).unwrap();
    assert!(!copy.windows(PRIVATE.len()).any(|bytes| bytes == PRIVATE), "{name}");
    copy
}

fn orientation(picture: Vec<u8>) -> Option<u8> {
    let exif = DynImage::from_bytes(picture.into()).unwrap().unwrap().exif()?;
    assert_eq!(exif[..19], *b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0");
    Some(exif[19])
}

#[test]
fn a_jpeg_keeps_its_scans_its_colours_and_its_way_up() {
    let segment = |marker: u8, content: &[u8]| [&[0xff, marker, 0, content.len() as u8 + 2], content].concat();
    let (colours, frame) = (segment(0xe2, b"ICC_PROFILE\0\x01\x01rgb"), segment(0xc2, b"\x08\0\x01\0\x01\x01"));
    let scan = [segment(0xda, b"\x01"), vec![7, 0xff, 0, 9, 0xff, 0xd0, 5]].concat();
    let jpeg = |way_up| {
        let photo = segment(0xe1, &[b"Exif\0\0", &exif(way_up)[..]].concat());
        let [xmp, comment] = [0xe1, 0xfe].map(|marker| segment(marker, PRIVATE));
        [&[0xff, 0xd8], &photo[..], &xmp, &colours, &frame, &scan, &comment, &scan, &[0xff, 0xd9], PRIVATE].concat()
    };
    assert_eq!(
        published("a.jpg", &jpeg(1)),
        [&[0xff, 0xd8], &colours[..], &frame, &scan, &scan, &[0xff, 0xd9]].concat()
    );
    assert_eq!(orientation(published("a.jpg", &jpeg(6))), Some(6));
}

#[test]
fn a_png_keeps_its_pixels() {
    let mut plain = Vec::new();
    png::Encoder::new(&mut plain, 2, 1).write_header().unwrap().write_image_data(&[10, 200]).unwrap();
    let mut picture = Png::from_bytes(plain.clone().into()).unwrap();
    picture.chunks_mut().insert(1, PngChunk::new(*b"tEXt", Bytes::from_static(PRIVATE)));
    assert_eq!(published("a.png", &picture.clone().encoder().bytes()), plain);
    picture.set_exif(Some(exif(8).into()));
    assert_eq!(orientation(published("a.png", &picture.encoder().bytes())), Some(8));
}

#[test]
fn a_webp_and_a_gif_lose_their_metadata_too() {
    let chunk = |id: &[u8], content: &[u8]| [id, &(content.len() as u32).to_le_bytes(), content].concat();
    let (header, pixels) = (chunk(b"VP8X", &[0b1100, 0, 0, 0, 0, 0, 0, 0, 0, 0]), chunk(b"VP8L", b"\x2f\0\0\0\0\x07"));
    let content = [b"WEBP", &header[..], &pixels, &chunk(b"EXIF", &exif(3)), &chunk(b"XMP ", PRIVATE)].concat();
    let webp = published("a.webp", &chunk(b"RIFF", &content));
    assert_eq!((webp[20], &webp[30..44]), (0b1000, &pixels[..]));
    assert_eq!(orientation(webp), Some(3));

    let start = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff";
    let frame = b"!\xf9\x04\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let gif = [&start[..], b"!\xfe\x08", PRIVATE, b"\0", frame, PRIVATE].concat();
    assert_eq!(published("a.gif", &gif), [&start[..], frame].concat());
}

#[test]
fn a_damaged_picture_is_not_published() {
    let project = project();
    project
        .write("results/public.md", "![x](a.jpg)")
        .write("results/a.jpg", [b"\xff\xd8\xff\xe1\x40\0", PRIVATE].concat());
    project.run(&["build"]).exits(0).says("the picture a.jpg is damaged");
    assert!(!project.files("site").keys().any(|name| name.contains("picture-")));
}
