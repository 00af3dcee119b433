/** Starts the viewer. core/ is pure, render/ talks to the daemon, and ui/ draws state.js. */

import { poll, readFragment } from "./render/connection.js";
import { startPipeline } from "./render/pipeline.js";
import { resumeSession } from "./render/session.js";
import { onUpdate } from "./state.js";
import { drawChrome } from "./ui/chrome.js";
import { bindCommands } from "./ui/commands.js";
import { drawEditor } from "./ui/editor.js";
import { drawFindings } from "./ui/findings.js";
import { drawGrid } from "./ui/grid.js";
import { drawInspector } from "./ui/inspector.js";
import { drawJoints } from "./ui/joints.js";
import { drawLevels } from "./ui/levels.js";
import { drawNotices } from "./ui/notices.js";
import { drawSettings } from "./ui/settings.js";
import { drawSources } from "./ui/sources.js";
import { drawStage } from "./ui/stage.js";
import { drawTimeline } from "./ui/timeline.js";

const PARTS = [
  drawChrome, drawNotices, drawSources, drawTimeline, drawGrid, drawStage, drawLevels, drawInspector, drawFindings,
  drawSettings, drawJoints, drawEditor,
];

let isScheduled = false;

function scheduleDrawing() {
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    for (const draw of PARTS) draw();
  });
}

function connect() {
  readFragment();
  void poll();
}

bindCommands();
startPipeline();
onUpdate(scheduleDrawing);
await resumeSession();
addEventListener("hashchange", connect);
connect();
