export { preloadMedia, releaseMedia } from "../playback/media";
