/** As the server sends it. */
export interface Question {
  id: string;
  type: "likert" | "slider" | "single" | "multiple" | "number" | "text";
  text: string;
  required: boolean;
  options: string[];
  low: string | null;
  high: string | null;
  points: number;
  min: number | null;
  max: number | null;
}
