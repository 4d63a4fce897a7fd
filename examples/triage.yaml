plait: 1
name: Triage
description: One agent classifies a request, and a router sends it to the right desk.
nodes:
  ask: {type: input, message: I was charged twice for my subscription this month.}
  classify:
    type: agent
    prompt: Classify the customer's request, and restate it in one sentence.
    output_schema:
      type: object
      properties:
        topic: {type: string, enum: [billing, technical, other]}
        request: {type: string}
      required: [topic, request]
      additionalProperties: false
  route:
    type: router
    routes:
      billing: {field: topic, equals: billing}
      technical: {field: topic, equals: technical}
  billing: {type: agent, prompt: You are the billing desk. Reply to the request in two sentences.}
  technical: {type: agent, prompt: You are technical support. Suggest the first thing to try.}
  reception: {type: template, text: Thank you. A person will read your request today.}
  # The branches rejoin here. Only one of them runs; the others are skipped.
  reply: {type: template, text: "{{input}}\n\nCustomer care"}
  answer: {type: text_output}
wires:
  - ask -> classify -> route
  - route.billing -> billing -> reply
  - route.technical -> technical -> reply
  - route.otherwise -> reception -> reply
  - reply -> answer
