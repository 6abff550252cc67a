export { readWordFile as readDoc } from "../word-file.ts";
