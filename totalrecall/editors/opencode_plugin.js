// Total Recall's plugin for OpenCode. It passes events to the hook that every editor runs, and the hook's answers on to
// the model. Nothing here may throw, and OpenCode waits only for a hook that can answer, never past the deadline.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/**
 * The little that is used of OpenCode's own types.
 * @typedef {{ id: string, parentID?: string, sessionID?: string, summary?: unknown }} Info
 * @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean,
 *   time?: { end?: number } }} Part
 * @typedef {{ type: string, properties: { sessionID?: string, info?: Info, part?: Part } }} BusEvent
 * @typedef {{ session: { get(request: { path: { id: string } }): Promise<{ data?: Info }> } }} Client
 *
 * @typedef {object} Session
 * @property {Promise<string>} root the user's session, which for a subagent is another
 * @property {"startup" | "compact" | ""} briefingDue
 * @property {Part} [reply] the turn's last text so far
 * @property {string} [summaryID] the message in which the model compacts the session
 */

/** @type {Record<string, string[]>} For each event, the hook and its arguments. */
const HOOKS = {};
const DEADLINE_MS = 10_000; // for a Python that hangs: the hook's own deadlines are far shorter

const dataFolder = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
const database = resolve(dataFolder, process.env.OPENCODE_DB || "opencode.db");

/**
 * @template T
 * @param {Promise<T>} work
 * @param {T} otherwise for when it fails or is late
 * @returns {Promise<T>}
 */
function inTime(work, otherwise) {
  return new Promise((settle) => {
    const timer = setTimeout(settle, DEADLINE_MS, otherwise);
    work.then(settle, () => settle(otherwise)).finally(() => clearTimeout(timer));
  });
}

/**
 * @param {string} event
 * @param {object} payload
 * @returns {Promise<string>} what to tell the model
 */
function runHook(event, payload) {
  const answer = new Promise((answered, failed) => {
    const [program, ...options] = HOOKS[event];
    const hook = spawn(program, options, {
      stdio: ["pipe", "pipe", "ignore"],
      timeout: DEADLINE_MS,
      windowsHide: true,
    });
    let text = "";
    hook.on("error", failed).on("close", (status) => answered(status === 0 ? text : ""));
    hook.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
    hook.stdin.on("error", failed).end(JSON.stringify(payload));
  });
  return inTime(answer, "");
}

/** @param {{ client: Client, directory: string }} editor */
export async function TotalRecall({ client, directory }) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Set<Promise<unknown>>} */
  const unfinished = new Set();

  /**
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function rootOf(id) {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    return parent ? sessionWith(parent).root : id;
  }

  /** @param {string} id */
  function sessionWith(id) {
    const session = sessions.get(id) ?? { root: inTime(rootOf(id), id), briefingDue: "startup" };
    sessions.set(id, session);
    return session;
  }

  /**
   * @param {string} event
   * @param {string} id
   * @param {object} details
   */
  async function send(event, id, details) {
    const root = await sessionWith(id).root;
    const common = { cwd: directory, session_id: root, agent_id: root === id ? "" : id };
    return runHook(event, { ...common, transcript_path: join(database, root), ...details });
  }

  /**
   * OpenCode takes no text at a session's start or after compacting, so a briefing comes with the next answer.
   * @param {string} event
   * @param {string} id
   * @param {object} details
   */
  async function ask(event, id, details) {
    const session = sessionWith(id);
    const source = session.briefingDue;
    session.briefingDue = "";
    const briefing = source && (await send("session.start", id, { source }));
    return [briefing, await send(event, id, details)].filter(Boolean).join("\n\n");
  }

  /**
   * @param {{ sessionID: string }} input
   * @param {{ message: Info, parts: Part[] }} output
   */
  async function onPrompt({ sessionID }, { message, parts }) {
    const texts = parts.filter((part) => part.type === "text");
    const text = await ask("chat.message", sessionID, { message_id: message.id, parts: texts });
    const last = parts.at(-1);
    // A synthetic part reaches the model and not the screen. Parts are ordered by id.
    if (text && last) {
      parts.push({ id: `${last.id}r`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }
  }

  /**
   * @param {{ tool: string, sessionID: string, callID: string, args: unknown }} input
   * @param {{ output?: string, metadata?: unknown, content?: object[] }} result an MCP tool's has only `content`
   */
  async function onTool({ tool, sessionID, callID, args }, result) {
    const state = { input: args, output: result.output ?? result.content, metadata: result.metadata };
    const text = await ask("tool.execute.after", sessionID, { tool, callID, state });
    if (text && typeof result.output === "string") result.output += `\n\n${text}`;
    else if (text) result.content?.push({ type: "text", text });
  }

  /** @param {{ event: BusEvent }} input */
  async function onEvent({ event: { type, properties } }) {
    const { info, part } = properties;
    const id = properties.sessionID ?? part?.sessionID ?? info?.sessionID ?? "";
    const session = sessions.get(id);
    if (!session) return;
    if (type === "message.updated" && info?.summary === true) {
      session.summaryID = info.id;
    } else if (part?.type === "text" && part.time?.end && !part.synthetic && part.text?.trim()) {
      if (part.messageID !== session.summaryID) session.reply = part;
    } else if (type === "session.compacted") {
      session.briefingDue = "compact";
    } else if (type === "session.idle") {
      const sent = send(type, id, { message_id: session.reply?.messageID, text: session.reply?.text });
      session.reply = undefined;
      unfinished.add(sent);
      await sent;
      unfinished.delete(sent);
    }
  }

  /**
   * @template {unknown[]} Given
   * @param {(...given: Given) => Promise<unknown>} handler
   * @returns {(...given: Given) => Promise<unknown>} An error would end the user's turn. `doctor` tells of lost events.
   */
  const harmless =
    (handler) =>
    (...given) =>
      handler(...given).catch(() => undefined);

  return {
    "chat.message": harmless(onPrompt),
    "tool.execute.after": harmless(onTool),
    event: harmless(onEvent),
    dispose: () => Promise.allSettled(unfinished),
  };
}
