// The first that fits wins. runtime/web/pages.py lists the addresses at which the daemon serves the console.
export const routes = [
  { path: "/chat", title: "Chat", icon: "chat", module: "chat.js", full: true },
  { path: "/agents", title: "Agents", icon: "agent", module: "agents/list.js" },
  { path: "/agents/new", title: "New agent", module: "agents/studio.js", full: true },
  { path: "/agents/:id", title: "Agent", module: "agents/agent.js" },
  { path: "/runs", title: "Runs", icon: "graph", module: "runs.js" },
  { path: "/runs/:id", title: "Run", module: "run.js" },
  { path: "/procedures", title: "Procedures", icon: "checklist", module: "procedures/list.js" },
  { path: "/procedures/runs/:id", title: "Report", module: "procedures/report.js" },
  { path: "/approvals", title: "Approvals", icon: "shield", module: "approvals.js" },
  { path: "/schedules", title: "Schedules", icon: "clock", module: "schedules.js" },
  { path: "/roles", title: "Roles", icon: "roles", module: "roles.js" },
  { path: "/memory", title: "Memory", icon: "bookmark", module: "memory.js" },
  { path: "/usage", title: "Usage", icon: "chart", module: "usage.js" },
  { path: "/status", title: "Health", icon: "pulse", module: "health.js" },
];
