/** The lowest and highest hertz. */
export type Band = readonly [number, number];

/** The resonance of each section of an eighth-order Butterworth filter, in decibels. */
const SECTIONS = [1, 3, 5, 7].map((n) => -20 * Math.log10(2 * Math.cos((n * Math.PI) / 16)));

/** The node to connect a sound to, so that only this band of it reaches the loudspeakers. */
export function speakersThrough(context: BaseAudioContext, band?: Band): AudioNode {
  const nyquist = context.sampleRate / 2;
  const [low, high] = band ?? [0, nyquist];
  let next: AudioNode = context.destination;
  const add = (type: BiquadFilterType, frequency: number) => {
    for (const Q of SECTIONS) {
      const section = new BiquadFilterNode(context, { type, frequency, Q });
      section.connect(next);
      next = section;
    }
  };
  if (high < nyquist) add("lowpass", high);
  if (low > 0) add("highpass", Math.min(low, nyquist));
  return next;
}
