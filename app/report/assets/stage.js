// Draw the recorded bodies with WebGL 2: one sun with a shadow map, and light from the sky.

const SHADOW_SIZE = 2048;
const SUN = unit([0.3, -0.45, 1]);
const CENTRE = [0.36, 0.03, 0.33];

const VERTEX = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;
uniform mat4 model, camera, sunCamera;
uniform vec3 scale;
out vec3 place, normal, fromSun;
void main() {
  place = (model * vec4(corner * scale, 1)).xyz;
  normal = normalize(mat3(model) * (facing / scale));
  // Looking the shadow up just off the surface keeps a surface from shading itself.
  fromSun = (sunCamera * vec4(place + normal * 0.003, 1)).xyz * 0.5 + 0.5;
  gl_Position = camera * vec4(place, 1);
}`;

const DEPTH_ONLY = `#version 300 es
void main() {}`;

const SHADED = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadow;
uniform vec3 color, sun, eye;
in vec3 place, normal, fromSun;
out vec4 pixel;
void main() {
  vec3 n = normalize(normal), view = normalize(eye - place);
  float lit = 0.0;
  for (int i = 0; i < 9; i++) {
    vec2 beside = vec2(i % 3 - 1, i / 3 - 1) * 1.5 / ${SHADOW_SIZE}.0;
    lit += texture(shadow, fromSun + vec3(beside, -0.0006)) / 9.0;
  }
  vec3 sky = mix(vec3(0.17, 0.15, 0.13), vec3(0.40, 0.43, 0.49), n.z * 0.5 + 0.5);
  vec3 light = sky + 0.2 * max(dot(n, view), 0.0) + vec3(0.68, 0.65, 0.58) * lit * max(dot(n, sun), 0.0);
  float gloss = 0.1 * lit * pow(max(dot(n, normalize(sun + view)), 0.0), 60.0);
  pixel = vec4(pow(pow(color, vec3(2.2)) * light + gloss, vec3(1.0 / 2.2)), 1);
}`;

class Stage {
  /** Throws where WebGL 2 is not to be had. */
  constructor(canvas, motion, tampers) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("no WebGL 2");
    Object.assign(this, { gl, canvas, tampers, tick: 1 / motion.rate, time: 0 });
    this.orbit = { turn: 0.55, tilt: 0.45, distance: 2.3 };
    this.bodies = motion.bodies.map(({ track, shapes }) => ({ track, pieces: shapes.flatMap(piecesOf) }));
    // The recording begins once the scene has settled; until then, show it as it was first recorded.
    this.begins = Math.min(...motion.bodies.map(({ track }) => track[0]?.[0] ?? Infinity));
    const units = new Map(Object.entries(unitMeshes()).map(([name, mesh]) => [name, this.upload(mesh)]));
    for (const piece of this.bodies.flatMap(({ pieces }) => pieces)) {
      piece.mesh = units.get(piece.mesh) ?? this.upload(piece.mesh);
    }
    this.programs = { depth: this.link(DEPTH_ONLY), shaded: this.link(SHADED) };
    this.shadow = this.shadowMap();
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    this.listen();
  }

  upload(mesh) {
    const { gl } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(mesh), gl.STATIC_DRAW);
    for (const slot of [0, 1]) {
      gl.enableVertexAttribArray(slot);
      gl.vertexAttribPointer(slot, 3, gl.FLOAT, false, 24, slot * 12);
    }
    return { array, count: mesh.length / 6 };
  }

  link(fragment) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, fragment]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    const names = ["model", "camera", "sunCamera", "scale", "color", "sun", "eye"];
    return { program, ...Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)])) };
  }

  shadowMap() {
    const { gl } = this;
    const [texture, target] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    return target;
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.move(-event.movementX / 150, event.movementY / 150, 1);
    });
    // The plain wheel is left to scroll the page. A touchpad's pinch arrives with ctrlKey set.
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.move(0, 0, event.deltaY > 0 ? 1.06 : 1 / 1.06);
    }, { passive: false });
    const keys = {
      ArrowLeft: [0.1, 0, 1], ArrowRight: [-0.1, 0, 1], ArrowUp: [0, -0.1, 1], ArrowDown: [0, 0.1, 1],
      "+": [0, 0, 0.9], "-": [0, 0, 1.1],
    };
    canvas.addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.move(...keys[event.key]);
    });
    new ResizeObserver(() => this.draw(this.time)).observe(canvas);
  }

  move(turn, tilt, zoom) {
    const { orbit } = this;
    orbit.turn += turn;
    orbit.tilt = Math.min(Math.max(orbit.tilt + tilt, 0.02), 1.5);
    orbit.distance = Math.min(Math.max(orbit.distance * zoom, 0.9), 5);
    this.draw(this.time);
  }

  draw(time) {
    const { gl, canvas, orbit: { turn, tilt, distance } } = this;
    this.time = time;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pieces = this.bodies.flatMap(({ track, pieces }) => {
      const pose = poseAt(track, Math.max(time, this.begins), this.tick, this.tampers);
      return pose ? pieces.map((piece) => ({ ...piece, model: multiply(pose, piece.offset) })) : [];
    });
    // Closing in also lowers the gaze, from the whole arm to the things on the table.
    const target = [CENTRE[0], CENTRE[1], CENTRE[2] * Math.min(1, (distance / 2.3) ** 2)];
    const back = [Math.cos(turn) * Math.cos(tilt), Math.sin(turn) * Math.cos(tilt), Math.sin(tilt)];
    const eye = target.map((value, i) => value + back[i] * distance);
    const sunCamera = multiply(orthographic(1), viewMatrix(CENTRE, SUN, 0));
    const camera = multiply(perspective(3.6, width / height, 0.1, 10), viewMatrix(target, back, distance));

    const pass = (uniforms, buffer, size, view) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, buffer);
      gl.viewport(0, 0, ...size);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.useProgram(uniforms.program);
      gl.uniformMatrix4fv(uniforms.camera, false, view);
      gl.uniformMatrix4fv(uniforms.sunCamera, false, sunCamera);
      gl.uniform3fv(uniforms.sun, SUN);
      gl.uniform3fv(uniforms.eye, eye);
      for (const { mesh, model, scale, color } of pieces) {
        gl.uniformMatrix4fv(uniforms.model, false, model);
        gl.uniform3fv(uniforms.scale, scale);
        gl.uniform3fv(uniforms.color, color);
        gl.bindVertexArray(mesh.array);
        gl.drawArrays(gl.TRIANGLES, 0, mesh.count);
      }
    };
    pass(this.programs.depth, this.shadow, [SHADOW_SIZE, SHADOW_SIZE], sunCamera);
    pass(this.programs.shaded, null, [width, height], camera);
  }
}
