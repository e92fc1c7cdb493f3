import { toast } from "./overlays.js";
import { api } from "../core/api.js";
import { waiting } from "../core/waiting.js";

/** Has the daemon perform an intent, and shows its receipt. */
export async function perform(intent) {
  const { reply, held } = await api.post("/api/intents", { intent });
  if (held) waiting.refresh();
  toast(held ? "A rule wants approval for this first. It waits among the runs." : reply.replace(/^✓ /, ""));
}
