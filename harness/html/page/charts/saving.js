// Saves a chart as a file. It is drawn anew at one width, whatever that of the window.

const savedWidth = 960;
const pngScale = 2;

function download(blob, name, extension) {
  const stem = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
  const href = URL.createObjectURL(blob);
  Object.assign(element('a'), {href, download: `${stem.slice(0, 80)}.${extension}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const sourceOf = (svg) => new XMLSerializer().serializeToString(svg);

function saveSvg(svg, name) {
  download(new Blob([sourceOf(svg)], {type: 'image/svg+xml'}), name, 'svg');
}

async function savePng(svg, name) {
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(sourceOf(svg))}`;
  await image.decode();
  const size = {width: pngScale * image.width, height: pngScale * image.height};
  const canvas = Object.assign(element('canvas'), size);
  canvas.getContext('2d').drawImage(image, 0, 0, size.width, size.height);
  canvas.toBlob((blob) => download(blob, name, 'png'));
}
