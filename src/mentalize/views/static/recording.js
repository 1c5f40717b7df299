// Opens a game that `views/replay.py` has packed.

const SPEECH_STEPS = 6;
const TYPES = { int8: Int8Array, int16: Int16Array, int32: Int32Array, float64: Float64Array, bool: Uint8Array };

export async function openRecording(game) {
  const bytes = Uint8Array.from(atob(game.packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const whole = new Uint8Array(await new Response(stream).arrayBuffer());
  let offset = whole.indexOf(10) + 1;
  const { layout, ...notes } = JSON.parse(new TextDecoder().decode(whole.subarray(0, offset)));
  const tracks = {};
  for (const [name, type, shape] of layout) {
    const size = shape.reduce((a, b) => a * b, TYPES[type].BYTES_PER_ELEMENT);
    tracks[name] = { shape, values: new TYPES[type](whole.buffer.slice(offset, (offset += size))) };
  }
  return new Recording({ ...game, ...notes, tracks });
}

class Recording {
  constructor(fields) {
    Object.assign(this, fields);
  }

  /** One track at one step: a number, a list or a list of lists. Undefined past its end. */
  at(name, step) {
    if (!this.tracks[name]) return undefined;
    const { shape, values } = this.tracks[name];
    const steps = shape.at(-1);
    const gather = (axis, row) =>
      axis === shape.length - 1
        ? values[row * steps + step]
        : Array.from({ length: shape[axis] }, (_, n) => gather(axis + 1, row * shape[axis] + n));
    return step < steps ? gather(0, 0) : undefined;
  }

  /** One row of a track, through time. */
  series(name, row = 0) {
    const { shape, values } = this.tracks[name];
    return values.subarray(row * shape.at(-1), (row + 1) * shape.at(-1));
  }

  /** The true state or, by its heading, an outlook. An outlook has no row after the last action. */
  frame(step, outlook) {
    const names = ["floor", "facing", "held", "items", "timers", "todo", "ticket", "score", "seesFloor", "seesStation"];
    const read = (name) => (outlook ? this.at(`${outlook}/${name}`, Math.min(step, this.steps - 1)) : this.at(name, step));
    return Object.fromEntries(names.map((name) => [name, read(name)]));
  }

  /** What each cook said at this step or just before, long enough to be read. */
  speech(step) {
    const words = [];
    for (const [when, cook, text] of this.messages) if (when <= step && step < when + SPEECH_STEPS) words[cook] = text;
    return words;
  }

  /** What a mind believed at a step, or undefined at the game's end. */
  belief(mind, step) {
    const shares = (percents) => percents.map((value) => value / 100);
    const p = this.at(`p${mind}`, step);
    return p && {
      p: p.map(shares),
      names: this.at(`name${mind}`, step),
      wanted: shares(this.at(`wanted${mind}`, step)),
      hit: shares(this.at(`hit${mind}`, step)),
    };
  }
}
