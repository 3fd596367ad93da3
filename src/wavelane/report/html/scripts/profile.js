// Starts the views of a profile's page.

const program = new Program(parsed(await unpacked("code-data")));
new CodeView(program);
if (byId("timeline-data")) new TimelineView(new Trace(await unpacked("timeline-data")), program);
if (location.hash) announceAnchor(location.hash);
requestAnimationFrame(() => document.body.classList.add("ready"));
