// A small agent on each maker's Node SDK. It knows nothing of playhead. Its
// arguments are a module, a client in it and a model. It does one job with whole
// answers and one with streams, and prints the last answer of each.
const [module, client, model] = process.argv.slice(2);
const job = (await import(`./${module}.mjs`))[client];
for (const stream of [false, true]) console.log(await job(model, stream));
