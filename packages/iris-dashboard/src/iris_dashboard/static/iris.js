// The pages are rendered by the server. These modules add local times, live updates and keys.
import "./controls.js";
import "./editor.js";
import "./keys.js";
import "./live.js";
import "./palette.js";
import "./times.js";
import "./tooltip.js";
