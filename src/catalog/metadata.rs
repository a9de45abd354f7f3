//! Takes out of a picture all that it says besides its pixels: where and when it was taken, by whom and with what.

use bytes::Bytes;
use img_parts::jpeg::{Jpeg, JpegSegment, markers};
use img_parts::riff::{RiffChunk, RiffContent};
use img_parts::webp::{CHUNK_VP8X, WebP};
use img_parts::{DynImage, ImageEXIF};

/// The chunks that draw a picture, with its colours and animation.
const PNG_CHUNKS: &str = "IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs acTL fcTL fdAT";
const WEBP_CHUNKS: [&[u8; 4]; 7] = [b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
const ORIENTATION_TAG: u16 = 0x0112;

/// `None` if the picture is damaged, so that there is no telling what it holds.
pub fn without_metadata(picture: Vec<u8>) -> Option<Vec<u8>> {
    if picture.starts_with(b"GIF8") {
        return bare_gif(&picture);
    }
    let mut image = DynImage::from_bytes(picture.into()).ok()??;
    // A phone saves its sensor's rows as they are, and notes which way is up.
    let orientation = image.exif().and_then(|exif| orientation(&exif)).filter(|way| (2..=8).contains(way));
    match &mut image {
        DynImage::Jpeg(jpeg) => strip_jpeg(jpeg)?,
        DynImage::Png(png) => {
            png.chunks_mut().retain(|chunk| PNG_CHUNKS.split(' ').any(|kind| kind.as_bytes() == chunk.kind()));
        }
        DynImage::WebP(webp) => strip_webp(webp),
    }
    image.set_exif(orientation.map(exif_of));
    Some(image.encoder().bytes().into())
}

fn strip_jpeg(jpeg: &mut Jpeg) -> Option<()> {
    jpeg.segments_mut().retain(|segment| match segment.marker() {
        markers::APP0 => segment.contents().starts_with(b"JFIF\0"),
        markers::APP2 => segment.contents().starts_with(b"ICC_PROFILE\0"),
        markers::APP14 => segment.contents().starts_with(b"Adobe"),
        marker => !is_jpeg_metadata(marker),
    });
    let Some(scan) = jpeg.segments_mut().pop_if(|segment| segment.has_entropy()) else { return Some(()) };
    let (marker, header, start) = (scan.marker(), scan.contents().clone(), scan.len());
    let scans = only_scans(scan.encoder().bytes().get(start..)?)?;
    jpeg.segments_mut().push(JpegSegment::new_with_entropy(marker, header, scans.into()));
    Some(())
}

fn is_jpeg_metadata(marker: u8) -> bool {
    matches!(marker, markers::APP0..=markers::APP15 | markers::COM)
}

/// From the first scan's data to the end of the image. Phones append more pictures, or a video, with their own metadata.
fn only_scans(mut rest: &[u8]) -> Option<Vec<u8>> {
    let is_marker = |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 0xff | markers::RST0..=markers::RST7);
    let mut kept = Vec::with_capacity(rest.len());
    loop {
        let at = rest.windows(2).position(is_marker)?;
        if rest[at + 1] == markers::EOI {
            kept.extend(&rest[..at + 2]);
            return Some(kept);
        }
        let end = at + 2 + usize::from(u16::from_be_bytes(*rest.get(at + 2..)?.first_chunk()?));
        kept.extend(rest.get(..if is_jpeg_metadata(rest[at + 1]) { at } else { end })?);
        rest = rest.get(end..)?;
    }
}

fn strip_webp(webp: &mut WebP) {
    const HAS_XMP: u8 = 0b100;
    webp.chunks_mut().retain(|chunk| WEBP_CHUNKS.contains(&&chunk.id()));
    for chunk in webp.chunks_mut().iter_mut().filter(|chunk| chunk.id() == CHUNK_VP8X) {
        let mut header = chunk.content().data().map(|data| data.to_vec()).unwrap_or_default();
        header.iter_mut().take(1).for_each(|flags| *flags &= !HAS_XMP);
        *chunk = RiffChunk::new(CHUNK_VP8X, RiffContent::Data(header.into()));
    }
}

/// Keeps the frames, their timing, and the extension that makes them loop.
fn bare_gif(gif: &[u8]) -> Option<Vec<u8>> {
    let palette = |flags: &u8| if flags & 0x80 == 0 { 0 } else { 6usize << (flags & 7) };
    let mut at = 13 + palette(gif.get(10)?);
    let mut kept = gif.get(..at)?.to_vec();
    loop {
        let (mut end, is_kept) = match gif.get(at..)? {
            [b';', ..] => return Some([&kept[..], b";"].concat()),
            [b',', ..] => (at + 11 + palette(gif.get(at + 9)?), true),
            [b'!', label, rest @ ..] => (at + 2, *label == 0xf9 || rest.starts_with(b"\x0bNETSCAPE2.0")),
            _ => return None,
        };
        while *gif.get(end)? != 0 {
            end += 1 + usize::from(gif[end]);
        }
        kept.extend(if is_kept { &gif[at..=end] } else { &[] });
        at = end + 1;
    }
}

/// From the first directory of a TIFF structure.
fn orientation(exif: &[u8]) -> Option<u16> {
    let is_little = exif.starts_with(b"II");
    let short = |at: usize| {
        let bytes = *exif.get(at..)?.first_chunk()?;
        Some(if is_little { u16::from_le_bytes(bytes) } else { u16::from_be_bytes(bytes) })
    };
    let directory = usize::from(short(if is_little { 4 } else { 6 })?);
    let mut entries = (0..usize::from(short(directory)?)).map(|index| directory + 2 + 12 * index);
    short(entries.find(|entry| short(*entry) == Some(ORIENTATION_TAG))? + 8)
}

/// One directory with one entry, of one short.
fn exif_of(orientation: u16) -> Bytes {
    let shorts = [0x4d4d, 42, 0, 8, 1, ORIENTATION_TAG, 3, 0, 1, orientation, 0, 0, 0];
    shorts.into_iter().flat_map(u16::to_be_bytes).collect()
}
