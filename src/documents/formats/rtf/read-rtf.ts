export { readWordFile as readRtf } from "../word-file.ts";
