import { find } from "../crowd/dom.js";
import { Stage } from "./stage.js";

new Stage(find(".stage", SVGSVGElement), document).show(JSON.parse(find("#scan", HTMLElement).textContent ?? ""));
