// The live view's service worker. With it, the page can be reloaded after its server has gone.

const CACHE = "live-view";

addEventListener("install", (event) => event.waitUntil(caches.open(CACHE).then((cache) => cache.add("/"))));

async function served(request) {
  const reply = await fetch(request).catch(() => null);
  // A new visit is not answered from the cache, as the port may by now be another program's.
  if (!reply) return (request.cache !== "default" && (await caches.match("/"))) || Response.error();
  if (!reply.headers.has("X-Live-View")) await Promise.all([caches.delete(CACHE), registration.unregister()]);
  return reply;
}

addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate" && new URL(event.request.url).pathname === "/") event.respondWith(served(event.request));
});
