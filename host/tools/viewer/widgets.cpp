#include "widgets.h"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

namespace {

constexpr float panel_width = 264, font_size = 13, label_width = 64;

// A whole number, at which the bitmap font stays sharp.
float magnification(GLFWwindow *window) {
    float scale = 1;
    glfwGetWindowContentScale(window, &scale, nullptr);
    return scale < 1.5F ? 1.0F : scale < 2.5F ? 2.0F : 3.0F;
}

float pixels_a_unit(GLFWwindow *window) {
    int units = 0, pixels = 0;
    glfwGetWindowSize(window, &units, nullptr);
    glfwGetFramebufferSize(window, &pixels, nullptr);
    return units && pixels ? static_cast<float>(pixels) / static_cast<float>(units) : 1;
}

void coloured(ImVec4 colour, const char *text) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    widgets_text(text);
    ImGui::PopStyleColor();
}

} // namespace

bool widgets_open(GLFWwindow *window) {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    ImFontConfig font;
    font.SizePixels = font_size * magnification(window);
    font.OversampleH = font.OversampleV = 1;
    font.PixelSnapH = true;
    io.Fonts->AddFontDefault(&font);
    io.FontGlobalScale = 1 / pixels_a_unit(window);

    ImGuiStyle &style = ImGui::GetStyle();
    style.WindowPadding = {12, 12};
    style.ItemSpacing = {8, 5};
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = 3;
    style.Colors[ImGuiCol_WindowBg] = {0.06F, 0.065F, 0.08F, 1};
    style.ScaleAllSizes(magnification(window) * io.FontGlobalScale);
    return ImGui_ImplGlfw_InitForOpenGL(window, true) && ImGui_ImplOpenGL3_Init("#version 330");
}

void widgets_close() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

int widgets_panel_pixels(GLFWwindow *window) {
    return static_cast<int>(panel_width * magnification(window));
}

void widgets_begin(GLFWwindow *window, int width, int height) {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    const float unit = pixels_a_unit(window), scale = magnification(window) / unit;
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(width) / unit, static_cast<float>(height) / unit};
    ImGui::NewFrame();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize({panel_width * scale, io.DisplaySize.y});
    ImGui::Begin("panel", nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoNav);
    ImGui::PushItemWidth(-label_width * scale);
    ImGui::PushTextWrapPos();
}

void widgets_end() {
    ImGui::PopTextWrapPos();
    ImGui::PopItemWidth();
    ImGui::End();
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void widgets_text(const char *text) {
    ImGui::TextUnformatted(text);
}

void widgets_hint(const char *text) {
    coloured({0.6F, 0.63F, 0.68F, 1}, text);
}

void widgets_alarm(const char *text) {
    coloured({1, 0.45F, 0.4F, 1}, text);
}

void widgets_rule() {
    ImGui::Separator();
}

void widgets_same_line() {
    ImGui::SameLine();
}

void widgets_switch(const char *label, bool *is_on) {
    ImGui::Checkbox(label, is_on);
}

bool widgets_button(const char *label) {
    return ImGui::Button(label);
}

bool widgets_choice(const char *label, bool is_chosen) {
    return ImGui::RadioButton(label, is_chosen);
}

bool widgets_slider(const char *label, float *value, float least, float most, bool logarithmic) {
    const ImGuiSliderFlags scale = logarithmic ? ImGuiSliderFlags_Logarithmic : 0;
    return ImGui::SliderFloat(label, value, least, most, "%.2f", ImGuiSliderFlags_NoInput | scale);
}
