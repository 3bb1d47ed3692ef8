// Column-major 4x4 matrices, and the unit meshes that every shape is made from.

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / Math.hypot(...a));

function multiply(a, b) {
  const product = new Float32Array(16);
  for (let i = 0; i < 16; i++) {
    for (let k = 0; k < 4; k++) product[i] += a[k * 4 + (i % 4)] * b[i - (i % 4) + k];
  }
  return product;
}

function poseMatrix(position, quaternion = [1, 0, 0, 0]) {
  const [w, x, y, z] = unit(quaternion);
  return [
    1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y), 0,
    2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x), 0,
    2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), 0,
    ...position, 1,
  ];
}

/** The view of `target` from `distance` away along the unit vector `back`, with z up. */
function viewMatrix(target, back, distance) {
  const right = unit(cross([0, 0, 1], back));
  const axes = [right, cross(back, right), back];
  const eye = target.map((value, i) => value + back[i] * distance);
  const turn = [0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]);
  return [...turn, ...axes.map((axis) => -dot(axis, eye)), 1];
}

function perspective(focal, aspect, near, far) {
  const depth = near - far;
  return [focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, (far + near) / depth, -1, 0, 0, (2 * far * near) / depth, 0];
}

const orthographic = (reach) => [1 / reach, 0, 0, 0, 0, 1 / reach, 0, 0, 0, 0, -1 / reach, 0, 0, 0, 0, 1];

// A mesh is a flat list of triangles' corners: a position, then a normal.

const QUAD = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];

/** Turn a profile about z. Each of its edges runs upwards between two [radius, z, outward, upward]. */
function lathe(edges, sides = 28) {
  return edges.flatMap((edge) =>
    Array.from({ length: sides }, (_, side) =>
      QUAD.flatMap(([turn, end]) => {
        const [radius, z, outward, upward] = edge[end];
        const angle = ((side + turn) / sides) * 2 * Math.PI;
        const [c, s] = [Math.cos(angle), Math.sin(angle)];
        return [radius * c, radius * s, z, outward * c, outward * s, upward];
      }),
    ).flat(),
  );
}

function unitMeshes() {
  const rings = 14;
  const latitude = (ring) => {
    const angle = (ring / rings - 0.5) * Math.PI;
    return [Math.cos(angle), Math.sin(angle), Math.cos(angle), Math.sin(angle)];
  };
  const face = (axis, sign) => {
    const turned = (vector) => vector.map((_, i) => vector[(i + axis) % 3]);
    return QUAD.flatMap(([u, v]) => [...turned([sign * (2 * u - 1), 2 * v - 1, sign]), ...turned([0, 0, sign])]);
  };
  return {
    box: [0, 1, 2].flatMap((axis) => [...face(axis, 1), ...face(axis, -1)]),
    sphere: lathe(Array.from({ length: rings }, (_, ring) => [latitude(ring), latitude(ring + 1)])),
    cylinder: lathe([
      [[0, -1, 0, -1], [1, -1, 0, -1]],
      [[1, -1, 1, 0], [1, 1, 1, 0]],
      [[1, 1, 0, 1], [0, 1, 0, 1]],
    ]),
  };
}

/** A recorded mesh, whose corners are in millimetres, with a normal for each face. */
function facetted(triangles) {
  const mesh = [];
  for (let start = 0; start < triangles.length; start += 9) {
    const [a, b, c] = [0, 3, 6].map((at) => triangles.slice(start + at, start + at + 3));
    const normal = cross(...[b, c].map((corner) => corner.map((value, i) => value - a[i])));
    mesh.push(...a, ...normal, ...b, ...normal, ...c, ...normal);
  }
  return mesh;
}

/** A recorded shape as scaled meshes in its body's frame. A type that is not known has none. */
function piecesOf({ type, size, position, rotation, color, triangles }) {
  const [radius, half] = size;
  const piece = (mesh, scale, z = 0) => ({
    mesh, scale, color, offset: multiply(poseMatrix(position, rotation), poseMatrix([0, 0, z])),
  });
  const ball = (z) => piece("sphere", [radius, radius, radius], z);
  const tube = () => piece("cylinder", [radius, radius, half]);
  switch (type) {
    case "box": return [piece("box", size)];
    case "ellipsoid": return [piece("sphere", size)];
    case "sphere": return [ball(0)];
    case "cylinder": return [tube()];
    case "capsule": return [tube(), ball(half), ball(-half)];
    case "mesh": return [piece(facetted(triangles), [0.001, 0.001, 0.001])];
    default: return [];
  }
}
