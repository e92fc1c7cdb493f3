import { api } from "../core/api.js";
import { questionList } from "../ui/questions.js";
import { emptyState } from "../ui/states.js";
import { pageHeader } from "../ui/surfaces.js";

export default ({ signal }) => [
  pageHeader("Approvals", "What waits for your answer, from all of your conversations."),
  questionList({
    load: (query) => api.get("/api/questions", { query, signal }),
    empty: emptyState("shield", "Nothing is waiting", "When a run needs your approval or has a question, it appears here."),
    signal,
  }),
];
