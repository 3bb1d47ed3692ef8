const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("planproof").get("path");
  client = new LanguageClient("planproof", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "pddl" }, { language: "plan" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{pddl,toml}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
