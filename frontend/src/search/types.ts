export type * from "../tasks/search/types";
