export { pauseAudio } from "../playback/player";
