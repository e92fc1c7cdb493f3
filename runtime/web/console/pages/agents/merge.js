// Joins two drafts that were both made from a third.

const PARTS = {
  inputSchema: "inputs", outputSchema: "outputs", inputMapping: "sources", outputMapping: "sources", transformMode: "sources",
  missingFieldsResolution: "defaults", systemPrompt: "prompt", agentId: "agent", agentVersion: "version", context: "fixed values",
};

export function same(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object" || Array.isArray(a) !== Array.isArray(b)) return a === b;
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => same(a[key], b[key]));
}

/** Gives `{draft, clashes}`. Where both changed one thing, `mine` wins and `clashes` names the thing. */
export function merge(base, mine, theirs) {
  const clashes = new Set();

  function either(what, was, ours, other) {
    if (same(was, ours)) return other;
    if (!same(was, other) && !same(ours, other)) clashes.add(what);
    return ours;
  }
  function partByPart(whose, was, ours, other) {
    const joined = (key) => [key, either(`the ${PARTS[key] ?? key} of ${whose}`, was[key], ours[key], other[key])];
    return Object.fromEntries(Object.keys(other).filter((key) => key !== "steps").map(joined));
  }
  function step(id) {
    const three = [base, mine, theirs].map(({ steps }) => steps.find((each) => each.stepId === id));
    const title = `the step “${three.find(Boolean).name || id}”`;
    return (three.every((each) => each && each.type === three[0].type) ? partByPart : either)(title, ...three);
  }

  const lists = [base, mine, theirs].map(({ steps }) => steps.map((each) => each.stepId));
  const orders = lists.map((ids) => ids.filter((id) => lists.every((list) => list.includes(id))));
  const [leading, following] = either("the order of the steps", ...orders) === orders[1] ? [lists[1], lists[2]] : [lists[2], lists[1]];
  const ids = [...leading];
  following.forEach((id, index) => ids.includes(id) || ids.splice(ids.indexOf(following[index - 1]) + 1, 0, id));
  const draft = { ...partByPart("the agent", base, mine, theirs), steps: ids.map(step).filter(Boolean) };
  return { draft, clashes: [...clashes] };
}
