/** Lists the routes of the OpenAPI document, each with its arguments. */

import { el } from "./dom.js";

const specification = await (await fetch("/api/docs/openapi.json")).json();

/**
 * @param {string} name
 * @param {boolean} required
 * @param {any} schema
 */
function argument(name, required, schema) {
  const { type, enum: choices } = schema.anyOf?.[0] ?? schema;
  const facts = [choices?.join(" | ") ?? type, required && "required", schema.default && `default ${schema.default}`];
  return `${name} (${facts.filter(Boolean).join(", ")}) ${schema.description ?? ""}`;
}

/** @param {any} operation */
function argumentsOf(operation) {
  const reference = operation.requestBody?.content["application/json"].schema.$ref;
  const body = specification.components.schemas[reference?.split("/").pop()] ?? {};
  return [
    ...(operation.parameters ?? []).map((/** @type {any} */ p) => argument(p.name, p.required, p.schema)),
    ...Object.entries(body.properties ?? {}).map(([name, schema]) =>
      argument(name, body.required?.includes(name), schema),
    ),
  ];
}

for (const [path, operations] of Object.entries(specification.paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    const summary = el("summary", "", el("span", "badge", method.toUpperCase()), " ", el("code", "", path));
    const text = [operation.summary, ...argumentsOf(operation)].join("\n");
    document.getElementById("routes")?.append(el("li", "", el("details", "", summary, el("pre", "", text))));
  }
}
