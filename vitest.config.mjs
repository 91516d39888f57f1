import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['{chat,labextension}/{src,test}/**/*.test.ts'] }
});
