# intentd agents import examples/agents/review-reply.yaml --publish
# intentd send --wait "/review-reply The kettle leaks."
name: Review reply
description: Draft a reply to a customer's review
inputSchema:
  - {fieldName: review, description: What the customer wrote}
steps:
  - stepId: judge
    type: llm
    systemPrompt: Say whether the review is positive, negative or mixed.
    inputSchema: [{fieldName: review}]
    outputSchema: [{fieldName: sentiment}]
  - stepId: write
    type: llm
    systemPrompt: Write a reply of two sentences in the given tone. Apologise only if the sentiment is negative.
    inputSchema: [{fieldName: review}, {fieldName: sentiment}, {fieldName: tone}]
    outputSchema: [{fieldName: reply}]
    missingFieldsResolution:
      tone: {strategy: default, value: warm}
