import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../src/plait/server/static",
    emptyOutDir: true,
    rolldownOptions: { input: ["index.html", "chat.html"] },
    // The content security policy admits files, not data: addresses.
    assetsInlineLimit: 0,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
});
