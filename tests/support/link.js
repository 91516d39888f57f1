// Runs before JupyterLab. It records what the page tells the engine, and plays a bad network.
const link = (window.link = {
  /** The page's latest list of open notebooks. */
  open: null,
  answers: [],
  dialogs: [],
  isCut: false,
  /** Questions of this type wait in `held` until `release`. */
  holds: null,
  held: [],
  /** The connection is cut in place of sending an answer of this type. */
  cutsAt: null,

  reset() {
    Object.assign(link, { answers: [], dialogs: [], holds: null, held: [], cutsAt: null });
  },

  cut() {
    link.isCut = true;
    link.socket.close();
    return new Promise(resolve => link.socket.addEventListener('close', () => resolve()));
  },

  release() {
    link.holds = null;
    link.held.splice(0).forEach(event => link.socket.onmessage(event));
  }
});

window.WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    const isEngine = url.includes('/langstage-jupyter/socket');
    super(isEngine && link.isCut ? url.replace('/langstage-jupyter/', '/cut/') : url, protocols);
    if (isEngine) {
      link.socket = this;
      this.addEventListener('message', event => {
        if (link.holds && JSON.parse(event.data).ask?.type === link.holds) {
          event.stopImmediatePropagation();
          link.held.push(event);
        }
      });
    }
  }

  send(data) {
    const { open, answer } = this === link.socket ? JSON.parse(data) : {};
    if (answer && answer.type === link.cutsAt) {
      link.cutsAt = null;
      this.close();
      return;
    }
    super.send(data);
    link.open = open ?? link.open;
    link.answers.push(...(answer ? [answer.type] : []));
  }
};

addEventListener('DOMContentLoaded', () => {
  new MutationObserver(changes => {
    const added = changes.flatMap(change => [...change.addedNodes]);
    link.dialogs.push(...added.filter(n => n.matches?.('.jp-Dialog')).map(n => n.textContent));
  }).observe(document.body, { childList: true });
});
