const root = /** @type {HTMLElement} */ (document.getElementById("api"));
// Without a validator, which would be a request to another host.
/** @type {any} */ (window).SwaggerUIBundle({ url: root.dataset.schema, domNode: root, validatorUrl: null, docExpansion: "none" });
